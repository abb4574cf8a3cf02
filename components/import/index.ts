/** Makes the config of a lab from the inventory of a real cluster. It runs nothing, and contacts no host. */
import { UsageError } from "../../common/errors";
import type { RawConfig } from "../config/schema";
import type { Blueprint } from "../distributions/distribution";
import { checkText, checkValues, type Conceal, configOf } from "./config";
import type { Draft } from "./draft";
import { carryFiles, isCarried } from "./files";
import { HostValues } from "./host-values";
import type { Inventory } from "./inventory/model";
import { membersOf } from "./kinds";
import { adminUserFor, finishLogins, nameCaFiles } from "./logins";
import { chooseDomain, chooseRange, clusterRanges } from "./network";
import { assignGroups } from "./node-groups";
import { chooseNodes, noteOtherHosts } from "./nodes";
import { Notes } from "./notes";
import { fitRouters, nfsAddon, takeComponents, useLabDisks, useLabRouterImage } from "./parts";
import { rename } from "./renames";
import { noteLostVariables, splitVariables } from "./scopes";
import { Secrets } from "./secrets";
import { removeSiteAddresses, siteOf } from "./site-addresses";
import { applySiteRules } from "./site-rules";
import { dropBrokenTemplates, dropDangerousTemplates, restoreTemplates } from "./templates";

export interface ImportOptions {
  /** The lab's domain is named after it. */
  stack: string;
  /** Where a file with a relative path may be, if it is not beside the inventory. */
  from: string;
  /** The ranges of other labs. */
  takenRanges?: string[];
  allNodes?: boolean;
  dropMissingFiles?: boolean;
}

export interface Twin {
  /** The checked lab, with a placeholder for each secret. */
  lab: Blueprint;
  notes: Notes;
  config(conceal: Conceal): RawConfig;
}

export function twinOf(inventory: Inventory, options: ImportOptions): Twin {
  const hosts = [...inventory.hosts.values()].map((host) => new HostValues(host, inventory.folder));
  const members = membersOf(hosts);
  const master = members.find(({ role }) => role === "master")?.values;
  if (!master) {
    throw new UsageError(
      "The inventory has no host in the group masters, so it describes no OpenShift cluster. " +
        "Give the inventory that openshift-ansible was run with.",
    );
  }
  const notes = new Notes();
  const site = siteOf(hosts, master);
  const chosen = chooseNodes(members, options.allNodes ?? false, notes);
  const kept = chosen.flatMap(({ member }) => member?.values ?? []);
  const inCluster = new Set(members.map(({ values }) => values));
  noteOtherHosts(
    hosts.filter((host) => !inCluster.has(host)),
    notes,
  );
  noteLostVariables(hosts, chosen, notes);
  const draft: Draft = {
    domain: chooseDomain(options.stack, site),
    nodes: chosen.map(({ node }) => node),
    shared: splitVariables(chosen, notes),
    notes,
  };

  // What the lab has its own way to say is taken first, before the rules drop it.
  rename(draft);
  assignGroups(draft, chosen);
  const components = takeComponents(
    draft,
    members.some(({ group }) => group),
  );
  const nfs = nfsAddon(draft, inventory);
  useLabDisks(draft);
  useLabRouterImage(draft);
  nameCaFiles(draft);

  applySiteRules(draft);
  dropDangerousTemplates(draft, master);
  const files = carryFiles(draft, [inventory.folder, options.from], options.dropMissingFiles ?? false);
  const ranges = clusterRanges(draft.shared);
  removeSiteAddresses(draft, site, ranges);
  const dropBroken = (): void => dropBrokenTemplates(draft, master, isCarried);
  dropBroken();
  fitRouters(draft);
  finishLogins(draft, master);

  const range = chooseRange([...ranges, ...(options.takenRanges ?? [])], site);
  const settings = { range, adminUser: adminUserFor(draft), components, files, nfs, secrets: new Secrets(kept) };
  checkValues(draft, settings, dropBroken);
  restoreTemplates(draft, kept);
  const lab = checkText(draft, settings, dropBroken);
  return { lab, notes, config: (conceal) => configOf(draft, settings, conceal) };
}
