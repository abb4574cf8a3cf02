/** Every public address that any stack can need, fallbacks included, from the tables that `up` itself uses. */
import type { Artefact } from "../../common/artefact";
import { addressesOf, referencesOf } from "../../common/fallbacks";
import { addonsOf } from "../../components/addons";
import { ETCD_OPERATOR_VERSIONS } from "../../components/config/addon-settings";
import { blueprint } from "../../components/distributions";
import { allOkdSources } from "../../components/distributions/okd/all-sources";
import type { Source } from "../../provider/preflight/survey";
import { OFFICIAL_ARTEFACTS } from "./official";

/** Package registries are left out: a host reaches those through its own mirrors and settings. */
function sourcesOf(artefact: Artefact): Source[] {
  const { name } = artefact;
  switch (artefact.kind) {
    case "download": {
      const { published } = artefact;
      const files = addressesOf(artefact).map((address): Source => ({ kind: "file", name, address }));
      return published && "list" in published ? [...files, ...sourcesOf(published.list)] : files;
    }
    case "git": {
      const { url, commit } = artefact;
      return [{ kind: "commit", name: `${name}, commit ${commit}`, address: url, commit }];
    }
    case "build":
      return Object.values(artefact.needs ?? {}).flatMap(sourcesOf);
    case "conda":
    case "files":
    case "local":
      return [];
  }
}

/** OKD's list has the add-ons with their default versions. Only this one offers a fixed choice of others. */
function etcdOperatorImages(): string[] {
  return ETCD_OPERATOR_VERSIONS.flatMap((operatorVersion) => {
    const lab = blueprint({ addons: { etcd: { operatorVersion } } }, "The list of the add-ons' sources");
    return addonsOf(lab).flatMap(({ images }) => lab.plan.nodes.flatMap(images).map(({ name }) => name));
  });
}

export function publicSources(): Source[] {
  const okd = allOkdSources();
  const images = [...okd.images, ...etcdOperatorImages().map((name) => ({ name, references: referencesOf(name) }))];
  const all: Source[] = [
    ...[...okd.downloads, ...OFFICIAL_ARTEFACTS].flatMap(sourcesOf),
    ...okd.repositories.map((address): Source => ({ kind: "file", name: "yum repository", address })),
    ...images.flatMap(({ name, references }) =>
      references.map((address): Source => ({
        kind: "image",
        name: address === name ? "image" : `fallback for ${name}`,
        address,
      })),
    ),
  ];
  return [...new Map(all.map((source) => [source.address, source])).values()];
}
