import { namespace, pathOf } from "../../common/kube-object";
import type { ApiAccess } from "../../common/kubeconfig";
import { create, list, type Pod, remove } from "./objects";

/** Lends a namespace, in place of any that an interrupted run has left under this name. */
export async function withNamespace<T>(api: ApiAccess, name: string, use: () => Promise<T>): Promise<T> {
  const object = namespace(name);
  const clear = async (): Promise<void> => {
    // The namespace's own controller takes much longer over pods.
    const pods = `/api/v1/namespaces/${name}/pods`;
    const found = await list<Pod>(api, pods);
    await Promise.all(found.map(({ metadata }) => remove(api, `${pods}/${metadata.name}`)));
    await remove(api, pathOf(object));
  };
  await clear();
  await create(api, object);
  return use().finally(clear);
}
