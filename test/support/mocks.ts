import * as pulumi from "@pulumi/pulumi";
import { command } from "../../cli/setup/command/command";
import type { RawConfig } from "../../components/config/schema";
import { Lab } from "../../components/lab";
import { makeProvider } from "../../provider/provider";
import { offlineHandlers } from "../../provider/resources";

const PEM = "-----BEGIN X-----\nx\n-----END X-----\n";
const KEYS = { privateKey: "k", publicKey: "p", hostPrivateKey: "hk", hostPublicKey: "hp", password: "pw" };

// With no engine, every lab's closing summary would go to the console.
const { info } = pulumi.log;
Object.assign(pulumi.log, { info: (message: string) => (message.includes(" is up. ") ? undefined : info(message)) });

/** Our provider's own `check` and `diff`, which look at nothing but the inputs. */
export const offlineProvider = makeProvider(
  "0",
  { ...offlineHandlers, "command:remote:Command": command },
  async () => undefined,
);

/** Why our provider refuses this change of a resource's inputs. */
export async function refusalsOf(type: string, olds: object, news: object) {
  const checked = await offlineProvider.check?.(`urn:pulumi:dev::okd-lab::okd-lab:index:${type}::name`, olds, news);
  return (checked?.failures ?? []).map(({ reason }) => reason).join("\n");
}

function generatedFor(users: { name: string }[] = []) {
  return Object.fromEntries(
    users.map(({ name }) => [name, { password: "pw", hash: `$2b$05$${name}`, certificate: PEM, key: PEM }]),
  );
}

export interface Registered {
  type: string;
  inputs: Record<string, unknown>;
  options: pulumi.CustomResourceOptions;
}

/**
 * The custom resources of a lab, by name. Each one's id is its name, unless `ids` has another.
 * `all` also has those that share a name with one of another type.
 */
export async function register(raw: RawConfig, ids: Record<string, string> = {}) {
  const found = new Map<string, Registered>();
  const all: (Registered & { name: string })[] = [];
  const options = new Map<string, pulumi.CustomResourceOptions>();
  const names = new Map<pulumi.Resource, string>();
  await pulumi.runtime.setMocks({
    call: () => ({}),
    newResource({ type, name, inputs, custom }) {
      const registered = { type, inputs, options: options.get(`${type} ${name}`) ?? {} };
      if (custom) found.set(name, registered);
      if (custom) all.push({ name, ...registered });
      return {
        id: ids[name] ?? name,
        state: {
          ...inputs,
          ...KEYS,
          salt: `$2b$04$${"a".repeat(21)}e`,
          stdout: PEM.repeat(3),
          readySince: "then",
          generated: generatedFor(inputs.users),
        },
      };
    },
  });
  const record: pulumi.ResourceTransformation = ({ type, name, opts, resource }) => {
    options.set(`${type} ${name}`, opts);
    names.set(resource, name);
    return undefined;
  };
  new Lab("lab", raw, { transformations: [record] });
  await Promise.all([...names.keys()].map(({ urn }) => new Promise((resolve) => urn.apply(resolve))));
  const nameOf = (resource: unknown) => names.get(resource as pulumi.Resource);
  return { found, all, nameOf };
}
