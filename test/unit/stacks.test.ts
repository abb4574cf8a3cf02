import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "yaml";
import { stackFileIn, stacksIn } from "../../cli/project";
import { backendVariables, chooseBackend } from "../../cli/setup/backend";
import { localStacks, localUrl, stateFile } from "../../cli/setup/local-state";
import { newProjectName } from "../../cli/setup/new-project";
import { StackCopy } from "../../cli/setup/stack-copy";
import { claimStack, releaseStack, requireOwnStack } from "../../cli/setup/stack-owner";
import { recordedHypervisors, removeStatelessLab } from "../../cli/setup/stateless-lab";
import { damagedState } from "../../cli/setup/unreadable-state";
import { readTimeline, timelinePath } from "../../cli/timeline/record";
import { homePath, PACKAGE_ROOT } from "../../common/paths";
import { blueprint } from "../../components/distributions";
import { builtPluginsRefusal } from "../../components/distributions/built-plugins";
import { scratchFolder } from "../support/project";

const DEV = { project: "lab", stack: "dev" };
const RESOURCE = { inputs: { uri: "qemu+ssh://big/system", owner: "0123456789ab", key: { ciphertext: "v1:x" } } };

function write(file: string, text: string | Buffer) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

function writeState(resources: object[], name = DEV) {
  write(stateFile(name), JSON.stringify({ version: 3, checkpoint: { latest: { resources } } }, null, 4));
}

describe("a project's stacks", () => {
  const saved = { ...process.env };
  let root: string;
  const local = () => ({ ...DEV, backend: { local: true, url: localUrl() } });
  const pulumiHome = () => join(root, "pulumi");
  const enter = (folder: string) => {
    write(join(root, folder, "Pulumi.yaml"), "name: lab\n");
    process.chdir(join(root, folder));
  };

  beforeEach(() => {
    root = scratchFolder();
    for (const name of Object.keys(process.env))
      if (name.startsWith("PULUMI_")) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, { OKD_LAB_HOME: join(root, "home"), PULUMI_HOME: pulumiHome() });
    enter("a/lab");
  });
  afterEach(() => {
    process.chdir(PACKAGE_ROOT);
    for (const name of Object.keys(process.env)) if (!(name in saved)) Reflect.deleteProperty(process.env, name);
    Object.assign(process.env, saved);
  });

  describe("beside another folder of the same name", () => {
    const open = (stored = local()) => requireOwnStack(stored, pulumiHome(), "dev");
    /** What `pulumi stack select` leaves. */
    const selectIn = (folder: string) => {
      const hash = createHash("sha1")
        .update(join(root, folder, "Pulumi.yaml"))
        .digest("hex");
      write(join(pulumiHome(), `workspaces/lab-${hash}-workspace.json`), "{}");
    };
    const build = () => {
      claimStack(local());
      writeState([RESOURCE]);
    };

    it("init gives a/lab and b/lab different names", () => {
      const [a, b] = ["a/lab", "b/lab"].map(newProjectName);
      assert.match(a, /^lab-[0-9a-f]{6}$/);
      assert.notEqual(a, b);
      assert.equal(newProjectName("x".repeat(60)).length, 40);
    });

    it("refuses the other folder, until that adopts the stack", () => {
      build();
      enter("b/lab");
      assert.throws(open, /belongs to \S+\/a\/lab, [^]* adopt --stack dev$/);
      open({ ...local(), stack: "sandbox" });
      claimStack(local());
      open();
      enter("a/lab");
      assert.throws(open, /belongs to \S+\/b\/lab/);
    });

    it("refuses it in the user's backend too, but not in another backend", () => {
      const at = (url: string) => ({ ...DEV, backend: { local: false, url } });
      claimStack(at("s3://one"));
      enter("b/lab");
      assert.throws(() => open(at("s3://one")), /belongs to/);
      open(at("s3://two"));
    });

    it("frees the stack of a lab that was destroyed", () => {
      build();
      writeState([]);
      releaseStack(local());
      enter("b/lab");
      assert.doesNotThrow(open);
    });

    it("follows a folder that is moved, and a new clone in the same place", () => {
      build();
      renameSync(join(root, "a"), join(root, "moved"));
      enter("moved/lab");
      open();
      process.chdir(root);
      rmSync("moved", { recursive: true });
      enter("moved/lab");
      open();
      enter("a/lab");
      assert.throws(open, /belongs to \S+\/moved\/lab/);
    });

    it("does not hand a lab to a copy because its folder cannot be found", () => {
      build();
      process.chdir(root);
      cpSync("a", "copy", { recursive: true });
      rmSync("a", { recursive: true });
      enter("copy/lab");
      assert.throws(open, /built from \S+\/a\/lab, where that project is no longer found/);
    });

    it("leaves a lab of an earlier release with the only folder that has used its name", () => {
      writeState([RESOURCE]);
      selectIn("a/lab");
      enter("b/lab");
      assert.throws(open, /another folder on this host has used the same project name/);
      enter("a/lab");
      open();
      enter("b/lab");
      assert.throws(open, /belongs to \S+\/a\/lab/);
    });

    it("asks whose such a lab is when two folders have used its name", () => {
      writeState([RESOURCE]);
      ["a/lab", "b/lab"].forEach(selectIn);
      assert.throws(open, /adopt --stack dev/);
    });

    it("does not remove the other folder's lab by its name", async () => {
      build();
      enter("b/lab");
      const found = { uri: RESOURCE.inputs.uri, owner: RESOURCE.inputs.owner, name: "lab-dev", machines: [] };
      await assert.rejects(
        removeStatelessLab({ stack: "dev", args: [], from: root, yes: true }, "lab-dev", [found]),
        /lab-dev belongs to the project in \S+\/a\/lab/,
      );
    });
  });

  describe("and the user's backend", () => {
    const choose = (projectUrl?: string) => chooseBackend({ env: {} }, DEV, projectUrl);
    const logIn = (content: object) => write(join(pulumiHome(), "credentials.json"), JSON.stringify(content));

    it("is our folder only when the user has none", () => {
      assert.deepEqual(choose(), local().backend);
      logIn({ accounts: {} });
      assert.deepEqual(choose(), local().backend);
    });

    it("takes the variable, then backend.url, then the login", () => {
      logIn({ current: "s3://login" });
      assert.deepEqual(choose(), { local: false, url: "s3://login" });
      assert.deepEqual(choose("file://./state?a=b"), { local: false, url: `file://${root}/a/lab/state?a=b` });
      process.env.PULUMI_BACKEND_URL = "file://~/team";
      assert.deepEqual(choose("s3://project"), { local: false, url: "file://~/team" });
      assert.deepEqual(backendVariables(choose(), assert.fail), {});
      assert.ok(!existsSync(homePath()));
    });

    it("sees encrypted credentials, and a login in the built Pulumi's home", () => {
      logIn({ $pulumiSecureStore: 1 });
      assert.deepEqual(choose(), { local: false });
      write(homePath("pulumi/credentials.json"), '{"current": "s3://built"}');
      assert.equal(chooseBackend({ env: { PULUMI_HOME: homePath("pulumi") } }, DEV).url, "s3://built");
    });

    it("keeps a built lab in our folder, but not an empty stack", () => {
      writeState([]);
      assert.equal(choose("s3://project").local, false);
      writeState([RESOURCE]);
      assert.equal(choose("s3://project").local, true);
    });
  });

  describe("whose state cannot be read", () => {
    const variables = () => backendVariables(local().backend, () => undefined);
    const cutOff = () => {
      cpSync(stateFile(DEV), `${stateFile(DEV)}.bak`);
      write(stateFile(DEV), readFileSync(stateFile(DEV)).subarray(0, 40));
    };

    it("makes no passphrase over any stack's secrets, and names the file and each removal", () => {
      writeState([RESOURCE], { project: "other", stack: "old" });
      assert.throws(variables, /file \S+\/home\/passphrase is missing[^]* list --stack old --remove other-old$/);
      assert.ok(!existsSync(homePath("passphrase")));
    });

    it("makes one where there is no secret", () => {
      writeState([]);
      assert.match(readFileSync(variables().PULUMI_CONFIG_PASSPHRASE_FILE, "utf8"), /^[0-9a-f]{48}$/);
    });

    it("names a cut-off file, its backup and both ways out, and still finds its hypervisor", () => {
      writeState([RESOURCE]);
      assert.equal(damagedState(local()), undefined);
      cutOff();
      const said = () => damagedState(local())?.message ?? "";
      assert.match(said(), /dev\.json is cut off[^]*cp \S+dev\.json\.bak \S+dev\.json && [^]*--remove lab-dev$/);
      assert.deepEqual(recordedHypervisors("lab-dev"), [RESOURCE.inputs.uri]);
      write(`${stateFile(DEV)}.bak`, "");
      assert.match(said(), /dev\.json\.bak is missing or damaged too/);
    });

    it("sets aside the state of a project that is gone, and nothing else", async () => {
      const [old, kept] = ["old", "old-2"].map((stack) => ({ project: "other", stack }));
      for (const name of [old, kept]) writeState([RESOURCE], name);
      const remove = (name: string) => removeStatelessLab({ stack: "dev", args: [], from: root, yes: true }, name, []);
      await assert.rejects(remove("other"), /No lab is called other/);
      await remove("other-old");
      assert.deepEqual(localStacks(), [kept]);
      assert.ok(existsSync(homePath("unreadable/other")));
    });
  });

  it("lends Pulumi the file as it was at the start, and never the user's own", async () => {
    const text = "\ufeffencryptionsalt: v1:a\r\nconfig:\r\n  okd-lab:adminPassword: 012345 # mine\r\n";
    const bytes = Buffer.from(text, "utf16le");
    write("Pulumi.dev.yaml", bytes);
    const copy = new StackCopy({ stack: "acme/dev", args: [], from: root });
    write("Pulumi.dev.yaml", "# edited meanwhile\n");
    await copy.lendFile(async (file) => {
      assert.deepEqual(readFileSync(file), bytes);
      writeFileSync(file, "saved by Pulumi");
    });
    await copy.lendProject(DEV, async (folder) =>
      assert.deepEqual(parse(readFileSync(join(folder, "Pulumi.dev.yaml"), "utf8")), { encryptionsalt: "v1:a" }),
    );
    assert.equal(readFileSync("Pulumi.dev.yaml", "utf8"), "# edited meanwhile\n");
  });

  it("does not take `Pulumi.dev copy.yaml` for a stack, and finds the file of org/stack", () => {
    for (const file of ["Pulumi.dev.yaml", "Pulumi.dev copy.yaml", "Pulumi.dev (1).yaml"]) write(file, "");
    assert.deepEqual(stacksIn("."), ["dev"]);
    assert.equal(stackFileIn(".", "acme/lab/dev"), "Pulumi.dev.yaml");
  });

  it("names an empty or damaged timeline", () => {
    for (const text of ["", "{}", '{"began":"x","steps":[']) {
      write(timelinePath("dev"), text);
      assert.throws(() => readTimeline("dev"), /timeline \S+dev\.json is empty or damaged/);
    }
  });

  it("refuses openshift-ansible with the built plugins, from wherever it comes", () => {
    const refusal = (config: Record<string, unknown>) => builtPluginsRefusal(blueprint(config, "The test"));
    write("ansible/roles/openshift_control_plane/tasks/main.yml", "");
    write("ansible.tar", "");
    for (const installer of [undefined, "ansible", "ansible.tar", "https://mirror.test/a.tgz"])
      assert.match(refusal({ sources: { installer } }) ?? "", /needs Pulumi's official release[^]*--stack sandbox/);
    assert.equal(refusal({ sources: { installer: join(PACKAGE_ROOT, "test/rehearsal/installer") } }), undefined);
    assert.equal(refusal({ distribution: "kubernetes" }), undefined);
  });
});
