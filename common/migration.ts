/** Reads the resources that version 0.1.0 has stored as today's. A resource keeps its stored form until it changes. */
import type { Connection } from "./node";
import { type Inputs, type Resource, tokenOf } from "./resources";

interface ReleasedCommand {
  connection: Connection;
  stdin: string;
  triggers: string[];
}

const RENAMED_TYPES: Record<string, string> = {
  "okd-lab:index:Command": tokenOf("Script"),
  "okd-lab:index:CoreServices": tokenOf("Health"),
  "okd-lab:index:Layer": tokenOf("PreparedImage"),
};

function scriptOf({ connection, stdin, triggers, ...others }: ReleasedCommand): Inputs["Script"] {
  return {
    ...others,
    what: "run a script",
    script: stdin.replace(/^\{\n|\n\} <\/dev\/null\n$/g, ""),
    subject: triggers[0],
    targets: [{ node: connection.host, connection }],
    volumes: [],
  };
}

/** A lab of Kubernetes 1.17 had its version after its service range too. */
function fixedSettingsOf(settled: Record<string, string>): Record<string, string> {
  const entries = Object.entries(settled).map(([key, value]) => [key, value.replace(/ on kubernetesVersion .*/, "")]);
  return Object.fromEntries(entries) as Record<string, string>;
}

/** A resource that is in today's form already stays as it is. */
export function migrated<Given extends Resource>(resource: Given): Given {
  const type = RENAMED_TYPES[resource.type] ?? resource.type;
  const { inputs } = resource;
  if (type === tokenOf("Volume") && "source" in inputs) return { ...resource, type: tokenOf("BaseImage") };
  if (type === tokenOf("Script") && "triggers" in inputs) {
    return { ...resource, type, inputs: scriptOf(inputs as ReleasedCommand) };
  }
  if (type === tokenOf("Playbook") && "settled" in inputs) {
    const fixedSettings = fixedSettingsOf(inputs.settled as Record<string, string>);
    return { ...resource, inputs: { ...inputs, fixedSettings } };
  }
  return { ...resource, type };
}
