/** The `lab` command. Each subcommand's file is loaded only when it runs, so that the small ones start fast. */
import { resolve } from "node:path";
import { Argument, Command, CommanderError } from "commander";
import { PACKAGE_ROOT } from "../host/paths";
import { LabError } from "../plan/errors";
import type { Invocation } from "./invocation";

const program = new Command("lab")
  .description("An OKD 3.11 lab on libvirt")
  .option("-s, --stack <name>", "the stack, described by Pulumi.<name>.yaml", "dev")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("See: scripts/lab --help")
  .exitOverride();

function subcommand(name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .action(async function (this: Command) {
      const options = this.optsWithGlobals<Invocation & { configFile?: string }>();
      const given = options.config ?? options.configFile;
      const invocation = { ...options, args: this.args, config: given && resolve(given) };
      // Pulumi's project is the checkout, and relative paths in a stack file start there.
      process.chdir(PACKAGE_ROOT);
      // eslint-disable-next-line @typescript-eslint/no-require-imports -- import() would need an ES module loader
      const loaded = require(`./commands/${name}`) as { default(invocation: Invocation): unknown };
      await loaded.default(invocation);
    });
}

function pulumiVerb(name: string, description: string): Command {
  return subcommand(name, `${description}; --yes and Pulumi's other flags pass through`)
    .option("--config-file <file>", "another stack file")
    .allowUnknownOption()
    .allowExcessArguments();
}

pulumiVerb("up", "Build the lab, or bring it up to date");
pulumiVerb("preview", "Show what up would do, with no hypervisor");
pulumiVerb("destroy", "Remove the lab from the host");
subcommand("setup", "Install, download and build all that up needs, and start nothing");
subcommand("env", 'Shell lines for plain pulumi, virsh and kubectl or oc: eval "$(scripts/lab env)"');
subcommand("plan", "The lab that a stack file describes")
  .option("--config <file>", "another stack file")
  .option("--json", "as JSON");
subcommand("render", "The Ansible inventory, or lines for a workstation's hosts file")
  .addArgument(new Argument("<what>").choices(["inventory", "hosts"]))
  .option("--config <file>", "another stack file");
subcommand("status", "VMs, nodes, API, and the next command").option("--json", "as JSON");
subcommand("ssh", "A shell on a node, or one command after --").argument("<node>").argument("[command...]");
subcommand("kubeconfig", "The admin user's kubeconfig");
subcommand("logs", "The installer's log").option("-f, --follow", "keep printing as it grows");

// A reader such as `head` may leave early.
process.stdout.on("error", () => process.exit());

program.parseAsync().catch((error: unknown) => {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode && 2;
  } else {
    const expected = error instanceof LabError || (error instanceof Error && "syscall" in error);
    console.error(expected ? `error: ${error.message}` : error);
    process.exitCode = error instanceof LabError ? error.exitStatus : 1;
  }
});
