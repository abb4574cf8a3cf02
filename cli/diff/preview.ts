/** The parts of `pulumi preview --json` that `lab diff` reads. */
import type { DiagnosticEvent, OpType, StepEventStateMetadata } from "@pulumi/pulumi/automation";

export type State = Partial<Pick<StepEventStateMetadata, "custom" | "parent">> & { inputs?: Record<string, unknown> };

export interface Step {
  op: OpType;
  urn: string;
  oldState?: State;
  newState?: State;
}

export interface Preview {
  steps?: Step[];
  diagnostics?: Pick<DiagnosticEvent, "urn" | "message" | "severity">[];
}
