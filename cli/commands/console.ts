import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import { browserDestinations, consoleUrl, ownAuthorities } from "../../components/distributions/consoles";
import { serveConsole } from "../../provider/console";
import { LOOPBACK, parseListenAddress } from "../../provider/console/address";
import type { LabSite } from "../../provider/console/pages";
import { requireRunning } from "../../provider/console/running";
import { openLab, terminal } from "../built";
import { readDecrypted } from "../config";
import { type Invocation, warn } from "../invocation";

function interrupted(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => resolve());
  });
}

export default async function openConsole(invocation: Invocation): Promise<void> {
  const { stack, listen, browser } = invocation;
  const address = listen === undefined ? LOOPBACK : parseListenAddress(listen);
  const lab = await readDecrypted(invocation);
  const url = consoleUrl(lab);
  if (!url && listen === undefined) {
    throw new LabError(
      `The stack ${stack} has no web console, as this ${lab.distribution.title} cluster installs none.\n` +
        `For its client, run: eval "$(${labCommand("env")})". To serve its API to a class, add --listen ADDRESS.`,
    );
  }

  const { state, machines } = await openLab(invocation);
  const api = state.labs[0]?.cluster?.api;
  if (!api) throw new LabError(`The stack ${stack} has no cluster yet. Run: ${labCommand("up")}`);
  const destinations = browserDestinations(lab);
  requireRunning(destinations, machines, warn);

  const site: LabSite = { destinations, authorities: [api.ca, ...ownAuthorities(lab)] };
  const request = { site, tunnel: api.tunnel, address, consoleUrl: url, apiUrl: api.server };
  await serveConsole(
    { ...request, wantsBrowser: browser !== false },
    { ...terminal, tell: console.log },
    interrupted(),
  );
}
