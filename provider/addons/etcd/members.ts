/** Talks to etcd itself, through the API server's pod proxy, which needs neither exec nor another image. */
import { randomUUID } from "node:crypto";
import { ETCD_NAMESPACE } from "../../../common/addons/etcd";
import { LabError, messageOf } from "../../../common/errors";
import type { ApiAccess } from "../../../common/kubeconfig";
import { json } from "../../kube/api";
import { NotHealthy } from "./cluster";

function ask<T>(api: ApiAccess, member: string, path: string, body?: object): Promise<T> {
  return json<T>(api, `/api/v1/namespaces/${ETCD_NAMESPACE}/pods/${member}:2379/proxy/${path}`, body).catch((error) => {
    throw new LabError(`The etcd member ${member} does not serve: ${messageOf(error)}`);
  });
}

export async function requireHealthy(api: ApiAccess, member: string, version: string): Promise<void> {
  const { health } = await ask<{ health: unknown }>(api, member, "health");
  if (String(health) !== "true") throw new NotHealthy(`The etcd member ${member} is unhealthy`, "See its log.");
  const { etcdserver } = await ask<{ etcdserver: string }>(api, member, "version");
  if (etcdserver !== version) throw new LabError(`The etcd member ${member} runs ${etcdserver}, not ${version}.`);
}

/** Sets a key through the first member, reads it through each, and removes it. */
export async function requireSharedKey(api: ApiAccess, members: string[], version: string): Promise<void> {
  // The same gateway under two names. The v2 API would not do, as 3.4 turns it off.
  const kv = version.startsWith("3.4.") ? "v3/kv" : "v3alpha/kv";
  const key = btoa(`okd-lab/proof/${randomUUID()}`);
  const value = btoa("proved");
  const [first = ""] = members;
  await ask(api, first, `${kv}/put`, { key, value });
  try {
    for (const member of members) {
      const { kvs } = await ask<{ kvs?: { value: string }[] }>(api, member, `${kv}/range`, { key });
      if (kvs?.[0]?.value === value) continue;
      throw new NotHealthy(`The etcd member ${member} lacks a key that was set through ${first}`, "See their logs.");
    }
  } finally {
    await ask(api, first, `${kv}/deleterange`, { key });
  }
}
