import type { ApiAccess } from "../../common/kubeconfig";
import type { Progress } from "../host/wait";

/** The half of an add-on that talks to the cluster. Each call gives a sentence for the user, or throws a LabError. */
export interface Prover<Facts> {
  /** Quick, and changes nothing. For `status`, and for a refresh, after whose failure `up` calls `bringUp` again. */
  check(api: ApiAccess, facts: Facts): Promise<string>;
  /** For `up`: waits, mends what it can, and ends when the add-on is proved. An update gives the `earlier` facts. */
  bringUp(api: ApiAccess, facts: Facts, progress: Progress, earlier?: Facts): Promise<string>;
  /** For `lab verify`: uses the add-on, and cleans up. */
  prove(api: ApiAccess, facts: Facts, progress: Progress): Promise<string>;
  /** Changes that would lose data, and so need the add-on turned off first. */
  refusals?(olds: Facts, news: Facts): string[];
  /** Before the objects are removed. It may refuse. */
  release?(api: ApiAccess, facts: Facts, progress: Progress): Promise<void>;
}
