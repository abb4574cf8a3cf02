/** What the registry add-on tells its prover. */
import type { Image } from "../artefact";

export interface Copy {
  image: Image;
  /** Its name in the registry. */
  as: string;
}

export interface RegistryFacts {
  host: string;
  /** The lab's registry. It is missing for an external one, which only the nodes may be able to reach. */
  own?: { namespace: string; probe: Copy; copies: Copy[] };
}
