/** Our plugin, as Pulumi starts it. */
import { makeProvider } from "./provider";
import { handlers } from "./resources";
import { serve } from "./serve";
import { stepFollower } from "./steps";

export function servePlugin(version: string): void {
  serve(version, handlers, (_version, _handlers, log) => makeProvider(version, handlers, log, stepFollower()));
}
