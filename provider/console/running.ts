import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import type { Destination } from "../../common/remote";
import { nodeNames, type Powered } from "../health/power";

/** The destinations come from the stack file, which may have changed. An address that no VM has is someone else's. */
export function requireRunning(
  destinations: Destination[],
  machines: Powered[],
  warn: (message: string) => void,
): void {
  const addresses = new Set(destinations.map(({ address }) => address));
  const serving = machines.filter(({ connection }) => addresses.has(connection.host));
  if (serving.length < addresses.size) {
    throw new LabError(`The stack file has nodes or addresses that the built lab lacks. Run: ${labCommand("up")}`);
  }
  const down = serving.filter(({ power }) => power !== "running");
  if (down.length === serving.length) throw new LabError(`The lab is stopped. Run: ${labCommand("start")}`);
  if (down.length) warn(`Not running: ${nodeNames(down)}. If a page does not load, run: ${labCommand("start")}`);
}
