/** All that an OKD lab can take from the internet, whatever its shape, components and add-ons. */
import type { Artefact } from "../../../common/artefact";
import { referencesOf, repositoryAddresses } from "../../../common/fallbacks";
import { blueprint } from "..";
import { requirementsOf } from "../requirements";
import { allImageNames } from "./images";
import { indexOf, PUBLIC_REPOSITORIES } from "./sources";

interface OkdSources {
  /** The guest image, the installer and the client. `addressesOf` gives the fallbacks of a download. */
  downloads: Artefact[];
  /** The URL of `repodata/repomd.xml` under each address of each yum repository. */
  repositories: string[];
  /** Each image by the name that nodes know, with the references that are tried for it, in order. */
  images: { name: string; references: string[] }[];
}

/** Every add-on that runs on OKD, set so that it needs the most images. */
const ADDONS = { etcd: true, nfs: { provisioner: "dynamic" }, registry: true };

export function allOkdSources(): OkdSources {
  const lab = blueprint({ distribution: "okd", addons: ADDONS }, "The list of OKD's sources");
  const { artefacts, client, images } = requirementsOf(lab, "");
  const names = new Set([...allImageNames(), ...images.map(({ name }) => name)]);
  return {
    downloads: [...artefacts, client],
    repositories: Object.values(PUBLIC_REPOSITORIES).flatMap(repositoryAddresses).map(indexOf),
    images: [...names].map((name) => ({ name, references: referencesOf(name) })),
  };
}
