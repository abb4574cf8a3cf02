/** From a Lab's arguments, or the stack's config, to a checked plan. */
import * as pulumi from "@pulumi/pulumi";
import { overlap } from "../common/addresses";
import { LAB } from "../common/command";
import { ConfigError, LabError, type Problem } from "../common/errors";
import { libvirtName } from "../common/node";
import { hideSecrets, rememberSecrets } from "../common/redact";
import type { LabArgs } from "../package";
import { apiIsProxied } from "./config/lab-proxy";
import { lastResultCache } from "./config/last-result";
import { parseConfig } from "./config/parse";
import { hypervisorsOf, masterOf, type Plan } from "./config/plan";
import type { RawConfig } from "./config/schema";
import { ownConfig } from "./config/stack-file";
import { blueprint } from "./distributions";
import type { Blueprint } from "./distributions/distribution";
import { firstOutputPath, type Secrets, secretsOfStack, settingsOf } from "./secrets";
import { stackFileProblems } from "./stack-file";

/** Pulumi shows a RunError without a stack trace. */
function withRunErrors<Result>(work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw error instanceof LabError ? new pulumi.RunError(hideSecrets(error.message)) : error;
  }
}

const cached = lastResultCache<Blueprint>();

/** A Lab that is given the stack's config gets the plan that `stackConfig` has already made. */
function check(settings: RawConfig, where: string, found: Problem[] = []): Blueprint {
  const make = (): Blueprint => blueprint(settings, where, found, libvirtName(pulumi.getProject(), pulumi.getStack()));
  return withRunErrors(() => cached([settings, found, { ...process.env }], make));
}

/** This program's labs, by name. */
const labs = new Map<string, Plan>();

function networksClash(a: Plan, b: Plan): boolean {
  if (!hypervisorsOf(a, process.env).some((uri) => hypervisorsOf(b, process.env).includes(uri))) return false;
  const joined = ({ network }: Plan): string | undefined => network.existing ?? network.bridge;
  const sharing = joined(a) !== undefined && joined(a) === joined(b);
  return !sharing && overlap(a.network.cidr, b.network.cidr);
}

export function checkArgs(name: string, args: LabArgs): Blueprint & { secrets: Secrets } {
  if (!/^[A-Za-z0-9][\w.-]*$/.test(name)) {
    throw new pulumi.RunError(`${JSON.stringify(name)} cannot name a Lab in libvirt. Use letters, digits and . _ -`);
  }
  const raw = settingsOf(args);
  const outputKey = firstOutputPath(raw)?.join(".");
  if (outputKey) {
    throw new pulumi.RunError(
      `The Lab ${name} has an Output as ${outputKey}, which must be a plain value. ` +
        "Read it with config.require(): a value that is secret in the stack's config stays secret.",
    );
  }
  const secrets = secretsOfStack(args);
  rememberSecrets(secrets.inMessages);
  const checked = check(raw, `The Lab ${name}`);
  const { plan, warnings } = checked;
  for (const warning of warnings) void pulumi.log.warn(hideSecrets(warning));

  const other = [...labs].find(([each, its]) => each !== name && networksClash(plan, its))?.[0];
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

/** The password is checked apart from the other arguments, since it may be another resource's output. */
export function checkPassword(name: string, adminPassword: string): string {
  const { config, problems } = parseConfig({ adminPassword });
  if (problems.length) throw new pulumi.RunError(new ConfigError(problems, `The Lab ${name}`).message);
  return config.adminPassword ?? adminPassword;
}

/** The config is checked here, before a Lab sees it, so that its problems name the stack file. */
export function stackConfig(): LabArgs {
  const { raw, problems } = ownConfig(pulumi.runtime.allConfig(), pulumi.getProject());
  const { adminPassword, ...settings } = raw;
  rememberSecrets(secretsOfStack(raw).inMessages);
  problems.push(...withRunErrors(() => stackFileProblems(raw)));
  if (!problems.some(({ key }) => key === "adminPassword")) problems.push(...parseConfig({ adminPassword }).problems);
  check(settings, `Pulumi.${pulumi.getStack()}.yaml`, problems);
  return raw;
}
