/** The `lab` command. Each subcommand's file is loaded only when it runs, so that the small ones start fast. */
import { resolve } from "node:path";
import { inspect } from "node:util";
import { Argument, Command, CommanderError, Option } from "commander";
import { LAB, useStack } from "../common/command";
import { LabError } from "../common/errors";
import { PACKAGE_ROOT } from "../common/paths";
import { hideSecrets } from "../common/redact";
import { shortName } from "../common/stack-name";
import type { Invocation } from "./invocation";

const program = new Command(LAB)
  .description("An OKD 3.11 lab on libvirt")
  .option("-s, --stack <name>", "the stack, described by Pulumi.<name>.yaml; also org/name", "dev")
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError(`See: ${LAB} --help`)
  .exitOverride();

/** Shown under each command's help. A % stands for the command, which otherwise comes first. */
const EXAMPLES: Record<string, string[]> = {
  up: ["up --yes", "up --stack sandbox --refresh"],
  preview: ["preview --diff"],
  destroy: ["destroy --stack sandbox --yes"],
  rebuild: ["rebuild node02", "rebuild --yes"],
  stop: ["stop"],
  start: ["start"],
  snapshot: ["snapshot save clean", "snapshot restore clean --yes", "snapshot list"],
  list: ["list", "list --uri qemu+ssh://big/system --remove okd-lab-old"],
  timeline: ["timeline", "timeline --output up.svg"],
  cache: ["cache list", "cache prune"],
  bundle: ["bundle export sandbox.bundle --stack sandbox", "bundle import sandbox.bundle"],
  pack: ["pack class.pack", "pack bug.pack --snapshot broken --stack sandbox"],
  diff: ["diff origin/main", "diff HEAD~1 --all --markdown"],
  adopt: ["adopt --stack sandbox"],
  init: ["init my-lab"],
  setup: ["setup --stack sandbox"],
  env: ['eval "$(% env)"'],
  plan: ["plan --config examples/Pulumi.classic.yaml", "plan --json"],
  render: ["render hosts | sudo tee -a /etc/hosts", "render inventory"],
  status: ["status --json"],
  ssh: ["ssh master01 -- sudo docker ps", "ssh node01"],
  kubeconfig: ["kubeconfig > kubeconfig", "kubeconfig student01 > student01.kubeconfig"],
  users: ["users", "users --csv > class.csv"],
  console: ["console", "console --no-browser --listen 192.168.1.20:3128"],
  import: ["import hosts.ini --stack twin", "import inventory/ --stack twin --all-nodes --json"],
  logs: ["logs -f"],
  doctor: ["doctor", "doctor --stack sandbox --json", "doctor --sources"],
  diagnose: ["diagnose", "diagnose install.log journal.txt.gz --json"],
  verify: ["verify", "verify --stack sandbox --json"],
  support: ["support", "support --output report.tar.gz"],
};

function examples(lines: string[]): string {
  const commands = lines.map((line) => (line.includes("%") ? line.replace("%", LAB) : `${LAB} ${line}`));
  return ["\nExamples:", ...commands].join("\n  ");
}

program.addHelpText(
  "after",
  examples(["up", "env", "ssh", "diff", "destroy"].flatMap((name) => EXAMPLES[name]?.[0] ?? [])),
);

let project = PACKAGE_ROOT;

function subcommand(name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .showHelpAfterError(`See: ${LAB} ${name} --help`)
    .addHelpText("after", examples(EXAMPLES[name] ?? []))
    .action(async function (this: Command) {
      const options = this.optsWithGlobals<Invocation & { configFile?: string }>();
      const given = options.config ?? options.configFile;
      // A diff has a backend of its own, which knows no organizations.
      const stack = name === "diff" ? shortName(options.stack) : options.stack;
      const invocation = { ...options, stack, args: this.args, config: given && resolve(given), from: process.cwd() };
      useStack(stack);
      // Relative paths in a stack file start at the project.
      process.chdir(project);
      // eslint-disable-next-line @typescript-eslint/no-require-imports -- import() would need an ES module loader
      const loaded = require(`./commands/${name}`) as { default(invocation: Invocation): unknown };
      await loaded.default(invocation);
    });
}

function pulumiVerb(name: string, description: string): Command {
  return subcommand(name, `${description}; --yes and Pulumi's other flags pass through`)
    .option("--config-file <file>", "another stack file")
    .allowUnknownOption()
    .allowExcessArguments()
    .hook("preAction", (command) => {
      const [word = "-"] = command.args;
      if (!word.startsWith("-")) command.error(`error: ${name} takes no argument. Did you mean --stack ${word}?`);
      // Pulumi would save the value into its copy of the stack file, and the next up would take it back.
      if (command.args.some((flag) => /^(-c|--config(=|$))/.test(flag))) {
        command.error(`error: ${name} takes no --config. Put the value into the stack file, or give --config-file.`);
      }
    });
}

pulumiVerb("up", "Build the lab, or bring it up to date");
pulumiVerb("preview", "Show what up would do, even if the hypervisor is down");
pulumiVerb("destroy", "Remove the lab from the host");
subcommand("rebuild", "Replace workers, or the whole lab, with fresh disks")
  .argument("[nodes...]")
  .option("-y, --yes", "do not ask first");
subcommand("stop", "Shut the whole lab down, workers first")
  .option("--force", "pull the plug")
  .option("-y, --yes", "do not ask before --force");
subcommand("start", "Start the whole lab, set its clocks, and wait until the cluster is healthy");
subcommand("snapshot", "The whole lab at one instant, with its memory and its state")
  .addArgument(new Argument("<action>").choices(["save", "list", "restore", "delete"]))
  .argument("[name]", "by default the time for save, and the newest for restore; delete needs one")
  .option("-y, --yes", "do not ask first")
  .option("--json", "the list as JSON");
subcommand("list", "Every lab on the hypervisor, with or without its state")
  .option("--uri <uri...>", "these hypervisors, in place of the stack's")
  .addOption(
    new Option("--remove <lab>", "remove one whose state is lost or unreadable, by name or id").conflicts("json"),
  )
  .option("-y, --yes", "do not ask first")
  .option("--json", "as JSON");
subcommand("timeline", "When each step of the last up ran")
  .option("-o, --output <file>", "write it as an SVG, with the critical path marked")
  .addOption(new Option("--json", "as JSON").conflicts("output"));
subcommand("cache", "What the cache holds, and removing what no lab uses")
  .addArgument(new Argument("<action>").choices(["list", "prune"]))
  .option("-y, --yes", "do not ask first")
  .option("--json", "the list as JSON");
subcommand("bundle", "All that a stack needs in one file, for a host with no network")
  .addArgument(new Argument("<action>").choices(["export", "import"]))
  .argument("<file>");
subcommand("pack", "Write the built lab into one file, from which startFrom boots copies")
  .argument("<file>")
  .option("--snapshot <name>", "pack this snapshot, in place of the lab as it is")
  .option("--allow-login <name...>", "let these logins, which pack has found on the disks, stay in the pack")
  .option("-y, --yes", "do not ask before replacing the file");
subcommand("diff", "What the working tree would do to a lab built from a git ref")
  .argument("<ref>")
  .option("--all", "for every stack")
  .option("--markdown", "for a pull request")
  .addOption(new Option("--json", "as JSON").conflicts(["markdown", "all"]));
subcommand("init", "Write a new project that uses this package").argument("<dir>");
subcommand("adopt", "Take over a lab that was built from another folder of this project").option(
  "-y, --yes",
  "do not ask first",
);
subcommand("setup", "Install, download and build all that up needs, and start nothing");
subcommand("env", "Shell lines after which plain pulumi, virsh, kubectl and oc work on this lab");
subcommand("plan", "The lab that a stack file describes")
  .option("--config <file>", "another stack file")
  .option("--json", "as JSON");
subcommand("render", "The Ansible inventory, or lines for a workstation's hosts file")
  .addArgument(new Argument("<what>").choices(["inventory", "hosts"]))
  .option("--config <file>", "another stack file");
subcommand("status", "VMs, nodes, API, and the next command").option("--json", "as JSON");
subcommand("ssh", "A shell on a node, or one command after --")
  .argument("<node>")
  .argument("[command...]")
  .showHelpAfterError("Put -- before a command that has options.");
subcommand("kubeconfig", "The admin's kubeconfig, or that of one of the users").argument("[user]");
subcommand("users", "Every login, for handing out")
  .option("--csv", "as CSV, for a spreadsheet")
  .addOption(new Option("--json", "as JSON, with each user's kubeconfig").conflicts("csv"));
subcommand("console", "Open the web console through a proxy that reaches only this lab")
  .option("--listen <address>", "serve a classroom on this address, or address:port, in place of loopback")
  .option("--no-browser", "only run the proxy, and say how to use it");
subcommand("import", "Write the stack file for a twin of a cluster, from its openshift-ansible inventory")
  .argument("<inventory>", "an INI or YAML file, or a folder of them")
  .option("--all-nodes", "keep every node, and not only one of each kind")
  .option("--drop-missing-files", "leave out the settings that name a file which is not on this machine")
  .option("--json", "as JSON");
subcommand("logs", "The installer's log").option("-f, --follow", "keep printing as it grows");
subcommand("doctor", "Check that this host, and any running nodes, can carry the lab")
  .option("--sources", "instead, ask for every address and image that any stack can need")
  .option("--config <file>", "another stack file")
  .option("--json", "as JSON");
subcommand("diagnose", "The cause of a failed install, from the lab or from any logs")
  .argument("[files...]", "logs, plain or gzipped; - is standard input")
  .option("--json", "as JSON");
subcommand("verify", "Prove that the cluster and its add-ons work").option("--json", "as JSON");
subcommand("support", "One archive of config, versions, logs and evidence, without secrets").option(
  "-o, --output <file>",
  "where to write it",
);

export function main(projectFolder: string): void {
  project = projectFolder;
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may leave early.
    if (error.code === "EPIPE") process.exit();
    console.error(`error: Cannot write to standard output: ${error.message}`);
    process.exit(1);
  });

  program.parseAsync().catch((error: unknown) => {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode && 2;
    } else {
      const expected = error instanceof LabError || (error instanceof Error && "syscall" in error);
      console.error(hideSecrets(expected ? `error: ${error.message}` : inspect(error)));
      process.exitCode = error instanceof LabError ? error.exitStatus : 1;
    }
  });
}

if (require.main === module) main(PACKAGE_ROOT);
