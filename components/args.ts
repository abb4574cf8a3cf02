/** From a Lab's arguments, or the stack's config, to a checked plan. */
import * as pulumi from "@pulumi/pulumi";
import { overlap } from "../common/addresses";
import { LAB } from "../common/command";
import { LabError, type Problem } from "../common/errors";
import { isMap } from "../common/is-map";
import { hideSecrets, rememberSecrets } from "../common/redact";
import type { LabArgs } from "../package";
import { apiIsProxied } from "./config/lab-proxy";
import { hypervisorsOf, masterOf, type Plan } from "./config/plan";
import type { RawConfig } from "./config/schema";
import { ownConfig } from "./config/stack-file";
import { blueprint } from "./distributions";
import type { Blueprint } from "./distributions/distribution";
import { isLater, type Secrets, secretsOfStack } from "./secrets";
import { stackFileProblems } from "./stack-file";

/** Pulumi shows a RunError without a stack trace. */
function check(raw: RawConfig, where: string, found?: Problem[]): Blueprint {
  try {
    return blueprint(raw, where, found);
  } catch (error) {
    throw error instanceof LabError ? new pulumi.RunError(hideSecrets(error.message)) : error;
  }
}

/** This program's labs, by name. */
const labs = new Map<string, Plan>();

function clash(a: Plan, b: Plan): boolean {
  if (!hypervisorsOf(a, process.env).some((uri) => hypervisorsOf(b, process.env).includes(uri))) return false;
  const joined = ({ network }: Plan): string | undefined => network.existing ?? network.bridge;
  const sharing = joined(a) !== undefined && joined(a) === joined(b);
  return !sharing && overlap(a.network.cidr, b.network.cidr);
}

/** The key of the first Output or promise in some config. */
function laterKey(value: unknown, path: string[] = []): string | undefined {
  if (isLater(value)) return path.join(".");
  if (!isMap(value) && !Array.isArray(value)) return undefined;
  return Object.entries(value)
    .map(([key, child]) => laterKey(child, [...path, key]))
    .find(Boolean);
}

export function checkArgs(name: string, args: LabArgs): Blueprint & { secrets: Secrets } {
  if (!/^[A-Za-z0-9][\w.-]*$/.test(name)) {
    throw new pulumi.RunError(`${JSON.stringify(name)} cannot name a Lab in libvirt. Use letters, digits and . _ -`);
  }
  const config = Object.entries(args).filter(([key]) => key !== "adminPassword" && key !== "secretVariables");
  const raw = Object.fromEntries(config);
  const later = laterKey(raw);
  if (later) {
    throw new pulumi.RunError(
      `The Lab ${name} has an Output as ${later}, which must be a plain value. ` +
        "Read it with config.require(): a value that is secret in the stack's config stays secret.",
    );
  }
  const secrets = secretsOfStack(raw, args.secretVariables);
  rememberSecrets(secrets.inMessages);
  const checked = check(raw, `The Lab ${name}`);
  const { plan, warnings } = checked;
  for (const warning of warnings) void pulumi.log.warn(hideSecrets(warning));

  const other = [...labs].find(([each, its]) => each !== name && clash(plan, its))?.[0];
  if (other) throw new pulumi.RunError(`The Labs ${other} and ${name} overlap. Give each its own network.cidr.`);
  labs.set(name, plan);
  if (apiIsProxied(plan, process.env)) {
    throw new pulumi.RunError(
      "HTTPS_PROXY would take the calls to the lab's API, and the last step would fail. " +
        `Add ${masterOf(plan).address} to NO_PROXY, or use ${LAB}, which does that.`,
    );
  }
  return { ...checked, secrets };
}

/** Apart from the other arguments, since it may be another resource's output. */
export function checkPassword(name: string, adminPassword: string): string {
  return check({ adminPassword }, `The Lab ${name}`).plan.adminPassword ?? adminPassword;
}

export function stackConfig(): LabArgs {
  const project = pulumi.getProject();
  const { raw, problems } = ownConfig(pulumi.runtime.allConfig(), project);
  rememberSecrets(secretsOfStack(raw).inMessages);
  // Here too, so that the problems name the file that has them.
  check(raw, `Pulumi.${pulumi.getStack()}.yaml`, [...problems, ...stackFileProblems(raw)]);
  return raw;
}
