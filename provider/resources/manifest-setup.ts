import { LabError } from "../../common/errors";
import { apiPath, pathOf } from "../../common/kube-object";
import type { Inputs } from "../../common/resources";
import { atCreationOnly, type Effect, type Handler } from "../handler";
import { whileProgressing } from "../host/wait";
import { create, find } from "../kube/objects";

type ManifestSetup = Inputs["ManifestSetup"];

function fixedChange(from: ManifestSetup["fixed"], to: ManifestSetup["fixed"]): Effect {
  const refusals = Object.keys(to)
    .filter((object) => object in from && from[object] !== to[object])
    .map((object) => ({
      reason:
        `The spec of ${object} would change, which deletes the claim and its files. Change it back, or give the ` +
        "new claim another name. The old one goes when you remove it from the manifests.",
    }));
  return refusals.length ? refusals : "update";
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
    namespaces: "update",
    fixed: fixedChange,
    ...atCreationOnly("api"),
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
