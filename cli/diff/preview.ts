/** The parts of `pulumi preview --json` that `lab diff` reads. */

export interface State {
  custom?: boolean;
  parent?: string;
  inputs?: Record<string, unknown>;
}

export interface Step {
  op: string;
  urn: string;
  oldState?: State;
  newState?: State;
}

export interface Preview {
  steps?: Step[];
  diagnostics?: { urn?: string; message: string; severity: string }[];
}
