/** The two kinds of step: a resource of our provider, and a script on a node. */
import { remote } from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import type { Connection } from "../common/node";
import type { Proxy } from "../common/requirements";
import type { Inputs, Keys } from "../common/resources";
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
  constructor(type: Type, name: string, args: Args<Inputs[Type]>, opts: pulumi.CustomResourceOptions) {
    super(`okd-lab:index:${type}`, name, args, opts);
  }
}

export class Credentials extends LabResource<"Credentials"> implements Args<Keys> {
  declare readonly privateKey: pulumi.Output<string>;
  declare readonly publicKey: pulumi.Output<string>;
  declare readonly hostPrivateKey: pulumi.Output<string>;
  declare readonly hostPublicKey: pulumi.Output<string>;
  declare readonly password: pulumi.Output<string>;
  declare readonly salt: pulumi.Output<string>;

  constructor(name: string, opts: pulumi.CustomResourceOptions) {
    const outputs = ["privateKey", "publicKey", "hostPrivateKey", "hostPublicKey", "password", "salt"];
    // Pulumi sets an output for each property that is named without a value.
    super("Credentials", name, Object.fromEntries(outputs.map((key) => [key, undefined])), opts);
  }
}

export interface ScriptArgs {
  on: { connection: pulumi.Output<Connection>; via?: string };
  script: pulumi.Input<string>;
  /** The id of what the script acts on. A new one runs it again. */
  trigger: pulumi.Output<string>;
  /** Whether the script or its output holds a secret. */
  secret?: boolean;
}

class Command extends LabResource<"Command"> {
  declare readonly stdout: pulumi.Output<string>;
}

/** It has no `delete`, so that a destroy never needs a guest to answer. */
export function scriptStep(
  name: string,
  args: ScriptArgs,
  opts: pulumi.CustomResourceOptions,
): Command | remote.Command {
  // A plain script stays plain, so that it is known at once whether it holds a secret of the stack's config.
  const text = typeof args.script === "string" ? asInput(args.script) : pulumi.output(args.script).apply(asInput);
  const [stdin, triggers] = [args.secret ? pulumi.secret(text) : text, [args.trigger]];
  const options = { ...opts, additionalSecretOutputs: args.secret ? ["stdout"] : [] };
  // To pass a hypervisor, remote.Command would need the user's own key in the state, and would ignore their SSH config.
  if (args.on.via) {
    const inputs = { connection: args.on.connection, stdin, triggers: pulumi.all(triggers), stdout: undefined };
    return new Command("Command", name, inputs, options);
  }
  return new remote.Command(
    name,
    {
      connection: args.on.connection.apply((connection) => ({ ...connection, dialErrorLimit: 20 })),
      create: ROOT_SHELL,
      stdin,
      triggers,
      addPreviousOutputInEnv: false,
      ...(args.secret && { logging: "none" }),
    },
    options,
  );
}
