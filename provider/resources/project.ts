import { LabError } from "../../common/errors";
import { type KubeObject, pathOf } from "../../common/kube-object";
import type { ApiAccess } from "../../common/kubeconfig";
import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Handler } from "../handler";
import { withProgress } from "../host/wait";
import { ApiError, json } from "../kube/api";
import { create, find, remove } from "../kube/objects";

type Project = Inputs["Project"];
type Namespace = KubeObject & { metadata: { deletionTimestamp?: string } };

const RBAC = "rbac.authorization.k8s.io";
const BINDING = "okd-lab-admin";
/** This annotation marks a project as ours. A project's admin cannot change it. */
const MARK = "okd-lab/project-of";

function namespaceOf({ name, user }: Project): KubeObject {
  // Kubernetes would otherwise let the user start a pod that is root on its node. OKD has its own guard against that.
  const labels = { "pod-security.kubernetes.io/enforce": "baseline" };
  const annotations = { [MARK]: user, "openshift.io/requester": user };
  return { apiVersion: "v1", kind: "Namespace", metadata: { name, labels, annotations } };
}

function bindingOf({ name, user }: Project): KubeObject {
  return {
    apiVersion: `${RBAC}/v1`,
    kind: "RoleBinding",
    metadata: { name: BINDING, namespace: name },
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "admin" },
    subjects: [{ apiGroup: RBAC, kind: "User", name: user }],
  };
}

/** Makes the object, and says whether it was missing. */
function createIfMissing({ api }: Project, object: KubeObject): Promise<boolean> {
  return create(api, object).then(
    () => true,
    (error: unknown) => {
      if (error instanceof ApiError && error.status === 409) return false;
      throw error;
    },
  );
}

/** A namespace that is there may be ours from a killed run, or on its way out. */
async function takeOver(inputs: Project): Promise<void> {
  const { api, name, user } = inputs;
  const path = pathOf(namespaceOf(inputs));
  const found = await find<Namespace>(api, path);
  if (!found || found.metadata.deletionTimestamp) return remove(api, path).then(() => create(api, namespaceOf(inputs)));
  if (found.metadata.annotations?.[MARK]) return remove(api, pathOf(bindingOf(inputs)));
  throw new LabError(
    `The cluster has a project ${name} that the lab has not made, and removing the user ${user} would delete it. ` +
      "Give the user another name or project: false, or delete that project first.",
  );
}

/** By the client certificate, since labs on two hypervisors may have one address. A plugin's process serves one preview or one `up`. */
const listed = new Map<string, Promise<string[]>>();

/** The projects that have our binding. One request serves them all, since a hundred take an emulated master seconds. */
function boundProjects(api: ApiAccess): Promise<string[]> {
  const path = `/apis/${RBAC}/v1/rolebindings?fieldSelector=metadata.name%3D${BINDING}`;
  const namespaces = ({ items }: { items: KubeObject[] }): string[] =>
    items.flatMap(({ metadata }) => metadata.namespace ?? []);
  const projects = listed.get(api.certificate) ?? json<{ items: KubeObject[] }>(api, path).then(namespaces);
  listed.set(api.certificate, projects);
  return projects;
}

/** A project in which one user is the admin. */
export const project: Handler<Project> = {
  onChange: { install: "update", user: "update", ...atCreationOnly("api", "power", "name") },

  async inspect({ api, name, user }) {
    // The ControlPlane resource reports an API that does not answer.
    const bound = await boundProjects(api).catch(() => undefined);
    if (!bound || bound.includes(name)) return undefined;
    return `${user} is no longer the admin of a project ${name}, so up makes what is missing again.`;
  },

  async create(inputs) {
    if (!(await createIfMissing(inputs, namespaceOf(inputs)))) await takeOver(inputs);
    await create(inputs.api, bindingOf(inputs));
  },

  async delete(_id, inputs, { progress }) {
    const path = pathOf(namespaceOf(inputs));
    if (!(await find<Namespace>(inputs.api, path))?.metadata.annotations?.[MARK]) return;
    await withProgress(progress, `Deleting the project ${inputs.name}`, () => remove(inputs.api, path));
  },
};
