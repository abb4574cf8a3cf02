import { LabError } from "../../common/errors";
import { apiPath, pathOf } from "../../common/kube-object";
import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Effect, type Handler } from "../handler";
import { whileProgressing } from "../host/wait";
import { create, find } from "../kube/objects";

type ManifestSetup = Inputs["ManifestSetup"];

function refusing(reasons: string[]): Effect {
  return reasons.length ? reasons.map((reason) => ({ reason })) : "update";
}

function fixedChange(olds: ManifestSetup, { fixed, existing }: ManifestSetup): Effect {
  const changed = existing.filter((object) => object in olds.fixed && olds.fixed[object] !== fixed[object]);
  const advice =
    "Change it back, or give the new one another name. The old one goes when you remove it from the manifests.";
  return refusing(
    changed.map((object) => `The spec of ${object} would change, which deletes it with its data. ${advice}`),
  );
}

/** Pulumi would delete a namespace from under its objects, and cannot take over one that is there. */
function namespaceChange(olds: ManifestSetup, news: ManifestSetup): Effect {
  const undefinedNow = news.namespaces.filter((name) => olds.defined.includes(name));
  const definedNow = news.defined.filter((name) => olds.namespaces.includes(name));
  return refusing([
    ...undefinedNow.map(
      (name) =>
        `The namespace ${name} would be deleted, though the manifests still have objects in it. ` +
        "Keep its manifest or its user, or remove those objects too.",
    ),
    ...definedNow.map(
      (name) =>
        `The namespace ${name} exists already, so no manifest or user can define it now. Take that back, or first ` +
        "remove the objects in it from the manifests, run up, and delete the namespace.",
    ),
  ]);
}

async function requireKinds({ api, kinds }: ManifestSetup): Promise<void> {
  const lacking: string[] = [];
  for (const { apiVersion, kind, where } of kinds) {
    const served = await whileProgressing(300, () => find<{ resources: { kind: string }[] }>(api, apiPath(apiVersion)));
    if (!served?.resources.some((each) => each.kind === kind))
      lacking.push(`  - ${where} has the kind ${kind} of ${apiVersion}`);
  }
  if (!lacking.length) return;
  const advice = "Add each one's CustomResourceDefinition to the manifests, or remove the object.";
  throw new LabError(
    ["No manifest was applied, since the cluster lacks the API of these:", ...lacking, advice].join("\n"),
  );
}

/** What must be so before any object from a manifest is written. A namespace that it makes is never deleted. */
export const manifestSetup: Handler<ManifestSetup> = {
  onChange: {
    install: "update",
    kinds: "update",
    namespaces: (_from, _to, olds, news) => namespaceChange(olds, news),
    defined: "update",
    fixed: (_from, _to, olds, news) => fixedChange(olds, news),
    ...atCreationOnly("api", "existing"),
  },

  async create(inputs) {
    await requireKinds(inputs);
    for (const name of inputs.namespaces) {
      const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name } };
      await whileProgressing(
        300,
        async () => (await find(inputs.api, pathOf(namespace))) ?? create(inputs.api, namespace),
      );
    }
  },
};
