/** The two kinds of step: a resource of our provider, and a script on a node. */
import { remote } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import type { Connection, Node } from "../common/node";
import type { Proxy } from "../common/requirements";
import { type Description, type Inputs, type Keys, tokenOf } from "../common/resources";
import { asInput, ROOT_SHELL } from "../common/shell";
import type { Plan } from "./config/plan";
import { hasPassword } from "./config/proxy";
import { hostProxy } from "./distributions/requirements";

export type Args<T> = { [Key in keyof T]: pulumi.Input<T[Key]> };

/** For what holds a secret only in some labs, and should show in a preview in all others. */
export function secretIf<T>(secret: boolean, value: T): pulumi.Input<T> {
  return secret ? (pulumi.secret(value) as pulumi.Output<T>) : value;
}

/** The proxy for a resource that downloads. */
export function proxyInput(plan: Plan): pulumi.Input<Proxy | undefined> {
  return secretIf(hasPassword(plan.proxy), hostProxy(plan));
}

export class LabResource<Type extends keyof Inputs> extends pulumi.CustomResource {
  /** `outputs` names the properties that the provider adds. */
  constructor(
    type: Type,
    name: string,
    args: Args<Inputs[Type] & Pick<Description, "inPack">> & Omit<Description, "inPack">,
    opts: pulumi.CustomResourceOptions,
    outputs: string[] = [],
  ) {
    // Pulumi sets an output for each property that is named without a value.
    super(tokenOf(type), name, { ...args, ...Object.fromEntries(outputs.map((key) => [key, undefined])) }, opts);
  }
}

export type Credentials = pulumi.CustomResource & { [Key in keyof Keys]: pulumi.Output<string> };

export function credentials(name: string, opts: pulumi.CustomResourceOptions): Credentials {
  const outputs = ["privateKey", "publicKey", "hostPrivateKey", "hostPublicKey", "password", "salt"];
  return new LabResource("Credentials", name, {}, opts, outputs) as Credentials;
}

export interface ScriptArgs {
  on: { node: Node; connection: pulumi.Output<Connection>; via?: string };
  script: pulumi.Input<string>;
  /** The id of what the script acts on. A new one runs it again. */
  trigger: pulumi.Output<string>;
  /** Whether the script or its output holds a secret. */
  secret?: boolean;
  /** Whether only a new trigger runs it again. Its output is then known in every other preview. */
  runsOnce?: boolean;
  /** This is given in a lab that starts from a pack: whether the node's disk has the script's result already. */
  inPack?: pulumi.Input<boolean>;
}

type ScriptStep = pulumi.CustomResource & { stdout: pulumi.Output<string> };

/** It has no `delete`, so that a destroy never needs a guest to answer. */
export function scriptStep(name: string, args: ScriptArgs, opts: pulumi.CustomResourceOptions): ScriptStep {
  const { on, script, trigger, secret = false, runsOnce, inPack } = args;
  // To pass a hypervisor, remote.Command would need the user's own key in the state, and would ignore their SSH config.
  // Nor can it be made without running.
  if (on.via || inPack !== undefined) {
    const inputs = {
      what: `run ${name}`,
      script: secret ? pulumi.secret(script) : script,
      subject: trigger,
      runsOnce,
      inPack,
      targets: pulumi.output([{ node: on.node.name, connection: on.connection }]),
      volumes: [],
    };
    const aliases = [{ type: "okd-lab:index:Command" }];
    return new LabResource("Script", name, inputs, { ...opts, aliases }, ["stdout"]) as ScriptStep;
  }
  // A plain script stays plain, so that it is known at once whether it holds a secret of the stack's config.
  const stdin = typeof script === "string" ? asInput(script) : pulumi.output(script).apply(asInput);
  const inputs = {
    connection: on.connection.apply((connection) => ({ ...connection, dialErrorLimit: 20 })),
    create: ROOT_SHELL,
    stdin: secret ? pulumi.secret(stdin) : stdin,
    triggers: [trigger],
    addPreviousOutputInEnv: false,
    logging: secret ? ("none" as const) : undefined,
  };
  return new remote.Command(name, inputs, {
    ...opts,
    additionalSecretOutputs: secret ? ["stdout"] : [],
    // The official plugin would update a connection that the built one has stored, as it marks the key in it secret.
    ignoreChanges: runsOnce ? ["create", "stdin", "connection"] : [],
  });
}
