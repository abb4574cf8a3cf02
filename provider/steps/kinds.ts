/** Which steps are alike enough for one's time to tell another's, and what is known of them from other hosts. */
import { digest } from "../../common/digest";
import { type Inputs, ofType, type Resource } from "../../common/resources";
import { kvmWorks, localKvmWorks } from "../libvirt/domain";

interface Traits {
  /** The remote hypervisor that does the work, if it is not this host. */
  via?: string;
  /** All else that the time depends on much. */
  alike: unknown;
  /** The key of its figures in `PUBLISHED`. */
  published?: string;
}

/**
 * docs/reference/health.md gives the source of each. The guests' users tell the distributions apart, and so do the
 * playbooks' paths. A step that has no figure here shows none until this host has timed it.
 */
const PUBLISHED: Record<string, { kvm?: string; emulated: string }> = {
  "boot as debian": { emulated: "1 to 4 minutes without KVM" },
  "image as debian": { emulated: "2 to 3 minutes without KVM" },
  "deploy_cluster.yml": { emulated: "2 minutes or more without KVM" },
  "join.yml": { emulated: "15 seconds to 3 minutes without KVM" },
  api: { emulated: "30 seconds to 6 minutes without KVM" },
  "playbooks/deploy_cluster.yml": { kvm: "20 to 45 minutes", emulated: "far over 45 minutes without KVM" },
};

const TRAITS: { [Type in keyof Inputs]?: (inputs: Inputs[Type]) => Traits } = {
  Power: ({ connection: { via, user } }) => ({ via, alike: user, published: `boot as ${user}` }),
  PreparedImage: ({ via, user, recipe }) => ({ via, alike: digest(recipe), published: `image as ${user}` }),
  BaseImage: ({ uri, source, preparedImage }) => ({ alike: [uri, source, preparedImage] }),
  Preload: ({ connection: { via }, images }) => ({ via, alike: images.map(({ name }) => name) }),
  Playbook: ({ master: { via }, playbook, phases, machines }) => ({
    via,
    alike: [playbook, phases.map(({ title }) => title), machines.length],
    published: playbook,
  }),
  Membership: ({ master: { via }, playbook }) => ({ via, alike: playbook, published: playbook }),
  // OKD's API has another port than Kubernetes', and has no figure.
  ControlPlane: ({ api }) => {
    const { port } = new URL(api.server);
    return { via: api.tunnel?.via, alike: port, published: port === "6443" ? "api" : undefined };
  },
  Health: ({ api, namespaces, members }) => ({ via: api.tunnel?.via, alike: [namespaces, members.length] }),
  Proof: ({ api, addon }) => ({ via: api.tunnel?.via, alike: addon }),
};

export interface Kind {
  /** The key of its times on this host. */
  key: string;
  published?: string;
}

function traitsAs<Type extends keyof Inputs>(type: Type, resource: Resource): Traits[] {
  return ofType(type, [resource]).flatMap(({ inputs }) => TRAITS[type]?.(inputs) ?? []);
}

/** By `via`. Asking a remote hypervisor takes a login, so each is asked once. */
const acceleration = new Map<string | undefined, Promise<boolean>>();

/** Undefined for a type of resource that never takes long. An update is a kind of its own, as a later boot is quicker. */
export async function kindOf(resource: Resource, op: "create" | "update"): Promise<Kind | undefined> {
  const [traits] = (Object.keys(TRAITS) as (keyof Inputs)[]).flatMap((type) => traitsAs(type, resource));
  if (!traits) return undefined;
  const { via, alike, published = "" } = traits;
  if (!acceleration.has(via)) acceleration.set(via, via ? kvmWorks(via) : localKvmWorks());
  const speed = (await acceleration.get(via)) ? "kvm" : "emulated";
  return {
    key: `${op} ${resource.type} ${speed} ${digest({ via, alike })}`,
    published: PUBLISHED[published]?.[speed],
  };
}
