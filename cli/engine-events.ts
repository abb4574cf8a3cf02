import type { EngineEvent } from "@pulumi/pulumi/automation";
import { parseJson } from "../common/json";

/** The events that Pulumi has written, one JSON object on each line. A kill may have cut off the last line. */
export function engineEvents(log: string): EngineEvent[] {
  return log.split("\n").flatMap((line) => parseJson<EngineEvent>(line) ?? []);
}
