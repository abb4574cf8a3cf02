import type { EngineEvent } from "@pulumi/pulumi/automation";

/** The events that Pulumi has written, one JSON object on each line. A kill may have cut off the last line. */
export function engineEvents(log: string): EngineEvent[] {
  return log.split("\n").flatMap((line) => {
    try {
      return [JSON.parse(line) as EngineEvent];
    } catch {
      return [];
    }
  });
}
