/** Whether the Kubernetes plugin that we build from source can manage a lab's cluster. */
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { isUrl, userPath } from "../../common/artefact";
import { LAB } from "../../common/command";
import type { Blueprint } from "./distribution";

/**
 * The installer decides which server a lab gets, and openshift-ansible's is Kubernetes 1.11. A download or an archive is
 * taken for a copy of it. Only a folder can show, before anything is fetched, that it holds some other installer.
 */
function usesOpenshiftAnsible(installer: string | undefined): boolean {
  if (!installer || isUrl(installer)) return true;
  const path = userPath(installer);
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return true;
  return existsSync(join(path, "roles/openshift_control_plane"));
}

/** Why this lab cannot be finished with that plugin, and what to do. Undefined if it can. */
export function builtPluginsRefusal({ plan, distribution }: Blueprint): string | undefined {
  if (!distribution.host.needsOfficialPulumi || !usesOpenshiftAnsible(plan.sources.installer)) return undefined;
  return [
    `${distribution.title} needs Pulumi's official release. The Pulumi in use was built from source, and its Kubernetes ` +
      "plugin refuses a server as old as 3.11, so the last steps would fail. No VM was made or changed.",
    "Install Pulumi from pulumi.com, let this host reach GitHub, or import a bundle from a host that does. " +
      "Then run up again in a new shell, without OKD_LAB_TOOLCHAIN=build.",
    `A cluster that works with this Pulumi is: ${LAB} up --stack sandbox`,
  ].join("\n");
}
