import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CustomResource, Output } from "@pulumi/pulumi";
import { objectPatch } from "../../cli/diff/object-patch";
import { identityOf, pluralOf } from "../../common/kube-object";
import type { RawConfig } from "../../components/config/schema";
import { blueprint } from "../../components/distributions";
import { fillMarkers } from "../../components/manifests/generated";
import { manifestsOf } from "../../components/manifests/planned";
import { CLUSTER_WIDE, SERVED } from "../../components/manifests/served";
import { comingLosses } from "../../components/recorded";
import { keepingSecrets } from "../../components/secrets";
import { DOCUMENT } from "../contract/document";
import { refusalsOf, register } from "../support/mocks";
import { scratchFolder } from "../support/project";

type Files = string | Record<string, string | Buffer>;
const KUBERNETES = { distribution: "kubernetes" };

function configWith(files: Files, entry: object = {}, more: RawConfig = {}): RawConfig {
  const path = scratchFolder();
  for (const [name, text] of Object.entries(typeof files === "string" ? { "app.yaml": files } : files)) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), text);
  }
  return { manifests: [{ path, ...entry }], ...more };
}

const read = (...given: Parameters<typeof configWith>) => manifestsOf(blueprint(configWith(...given), "test"));
const objects = (...given: Parameters<typeof configWith>) => read(...given).manifests.map(({ object }) => object);
const object = (kind: string, name = "one", rest = "", apiVersion = "v1") =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {name: ${name}}\n${rest}\n`;
const template = (parameters: string, ...items: string[]) =>
  object("Template", "app", `parameters: ${parameters}\nobjects:\n${items.map((item) => `  - ${item}`).join("\n")}`);
const pod = (...images: string[]) =>
  object("Pod", "one", `spec: {containers: ${JSON.stringify(images.map((image) => ({ image })))}}`);

describe("manifests", () => {
  it("come from every YAML and JSON file under a folder, and from Lists", () => {
    const list = {
      apiVersion: "v1",
      kind: "List",
      items: [{ apiVersion: "v1", kind: "Service", metadata: { name: "c" } }],
    };
    const files = {
      "a.yaml": `---\n${object("ConfigMap", "a")}---\n# nothing\n---\n${object("Namespace", "b")}`,
      "more/c.JSON": JSON.stringify(list, null, "\t"),
      "README.md": "# Apps",
      "._a.yaml": "\0\x05",
    };
    assert.deepEqual(objects(files, { namespace: "shop" }).map(identityOf), [
      "shop/ConfigMap/a",
      "Namespace/b",
      "shop/Service/c",
    ]);
  });

  it("are the same as Windows saves them", () => {
    const text = object("ConfigMap", "one", "data:\n  note: |\n    café\n    two");
    const windows = `\ufeff${text.replaceAll("\n", "\r\n")}`;
    for (const saved of [Buffer.from(windows), Buffer.from(windows, "utf16le")]) {
      assert.deepEqual(objects({ "app.yaml": saved })[0].data, { note: "café\ntwo\n" });
    }
  });

  it("have their values read as kubectl reads them", () => {
    const spec = "spec: {mode: 0644, yes: no, day: 2020-01-01, ports: 22:22, twice: 1, twice: 2, e: 1e3, text: 1.2.3}";
    const expected = { mode: 420, true: false, day: "2020-01-01", ports: "22:22", twice: 2, e: 1000, text: "1.2.3" };
    assert.deepEqual(objects(object("Pod", "one", spec))[0].spec, expected);
  });

  it("may end a quoted text at its key's indent, and lines with a carriage return alone", () => {
    const text = object("ConfigMap", "one", "data:\n  list: '[\n    1\n  ]'");
    for (const saved of [text, text.replaceAll("\n", "\r")])
      assert.deepEqual(objects(saved)[0].data, { list: "[ 1 ]" });
  });

  it("lose what the cluster that they were saved from has written into them", () => {
    const saved = `{apiVersion: v1, kind: Service, status: {}, spec: {clusterIP: 172.30.0.9, type: ClusterIP},
      metadata: {name: web, namespace: shop, uid: u, resourceVersion: "7", creationTimestamp: null}}`;
    const metadata = { name: "web", namespace: "shop" };
    assert.deepEqual(objects(saved), [{ apiVersion: "v1", kind: "Service", metadata, spec: { type: "ClusterIP" } }]);
  });

  it("give OpenShift's kinds their groups", () => {
    const versions = objects(["Route", "DeploymentConfig", "RoleBinding"].map((kind) => object(kind)).join("---\n"));
    assert.deepEqual(
      versions.map(({ apiVersion }) => apiVersion),
      ["route", "apps", "authorization"].map((group) => `${group}.openshift.io/v1`),
    );
  });

  it("fill a Template's parameters and labels, and leave a script's variables", () => {
    const text = template(
      '[{name: NAME, required: true}, {name: COUNT, value: "2"}, {name: EMPTY}]',
      '{apiVersion: v1, kind: Pod, metadata: {name: "${NAME}", namespace: theirs}, spec: {n: "${{COUNT}}", run: "${HOME}${EMPTY} ${COUNT}"}}',
    ).replace("{n:", "{count:");
    const [found] = objects(`${text}labels: {app: "\${NAME}"}`, { parameters: { NAME: "web" } });
    assert.deepEqual(found.metadata, { name: "web", namespace: "default", labels: { app: "web" } });
    assert.deepEqual(found.spec, { count: 2, run: "${HOME} 2" });
  });

  it("give each user a copy, with generated values that differ by user and by lab, and otherwise stay", () => {
    const text = template(
      "[{name: WORD, generate: expression, from: 'u[A-F0-9]{8}[\\d]{4}'}]",
      '{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {word: "${WORD}"}}',
    );
    const words = (secret: string) =>
      objects(text, { forUsers: "student" }, { users: { student: { count: 2 } } }).map(
        ({ metadata, stringData }) =>
          `${metadata.namespace} ${fillMarkers((stringData as { word: string }).word, secret)}`,
      );
    assert.match(words("a").join(), /^student01 u[A-F0-9]{8}\d{4},student02 u[A-F0-9]{8}\d{4}$/);
    assert.deepEqual(words("a"), words("a"));
    assert.equal(new Set([...words("a"), ...words("b")].map((line) => line.split(" ")[1])).size, 4);
  });

  it("name the images that can be preloaded, and keep nodes from pulling those again", () => {
    const others = [
      "docker-registry.default.svc:5000/a/b",
      "okd-lab.invalid/busybox:stable",
      `app@sha256:${"0".repeat(64)}`,
      " ",
    ];
    const triggers = "triggers: [{imageChangeParams: {containerNames: [app]}}]";
    const config = object(
      "DeploymentConfig",
      "one",
      `spec: {${triggers}, template: {spec: {containers: [{name: app, image: built}]}}}`,
    );
    const { images, manifests } = read(`${pod("nginx", "quay.io/a/b:1", ...others)}---\n${config}`);
    assert.deepEqual(images, ["docker.io/library/nginx:latest", "quay.io/a/b:1"]);
    const { containers } = manifests[0].object.spec as { containers: object[] };
    assert.deepEqual(containers.slice(0, 2), [
      { image: "nginx", imagePullPolicy: "IfNotPresent" },
      { image: "quay.io/a/b:1" },
    ]);
  });

  const generatedName = template(
    "[{name: ID, generate: expression, from: '[a-z]{4}'}]",
    '{apiVersion: v1, kind: Pod, metadata: {name: "${ID}"}}',
  );
  const refused: [string, Parameters<typeof configWith>, RegExp][] = [
    ["broken YAML", [`${object("Pod")}---\ndata:\n  a: "hush\n`], /app\.yaml:\d is not valid YAML/],
    ["a tab", ["kind: Pod\nmetadata:\n\tname: a"], /app\.yaml:3 is indented with a tab/],
    ["two objects with no ---", [object("Pod") + object("Service")], /app\.yaml:6 has a second kind/],
    ["a Helm chart", ["kind: Pod\n{{- if .Values.on }}\nspec: {}"], /app\.yaml:2 looks like a Helm or Jinja template/],
    ["a file that is no object", [{ "values.yaml": "replicas: 2" }], /values\.yaml:1 is not a Kubernetes object/],
    ["a file that is no text", [{ "a.yaml": Buffer.from([0x1f, 0x8b, 0xff, 0]) }], /a\.yaml is not UTF-8 text/],
    ["no name", ["# first\n\napiVersion: v1\nkind: Pod"], /app\.yaml:3 needs a metadata\.name/],
    ["an unquoted number", [object("ConfigMap", "one", "data: {port: 80}")], /a number or a switch as data\.port/],
    [
      "one object twice",
      [{ "a.yaml": object("Pod"), "b.yaml": object("Pod") }],
      /b\.yaml:1 defines the Pod one, as .*a\.yaml:1/,
    ],
    [
      "a Route on Kubernetes",
      [object("Route", "a", "", "route.openshift.io/v1"), {}, KUBERNETES],
      /Route of route\.openshift\.io\/v1, which Kubernetes 1\.34 lacks/,
    ],
    [
      "an API that is gone",
      [object("Deployment", "a", "", "extensions/v1beta1"), {}, KUBERNETES],
      /lacks\. Write it for apps\/v1/,
    ],
    [
      "an API that is too new",
      [object("Ingress", "a", "", "networking.k8s.io/v1")],
      /OKD 3\.11 lacks\. Write it for extensions\/v1beta1/,
    ],
    ["an empty file", [""], /has no object/],
    ["a Jinja value", [object("Pod", "one", "spec:\n  a: {{ hush }}")], /app\.yaml:5 looks like a Helm or Jinja/],
    ["a code fence", ["```yaml\n" + object("Pod") + "```"], /app\.yaml:1 has a Markdown code fence/],
    ["a no-break space", [object("Pod", "one", "spec:\n\u00a0\u00a0a: b")], /has a no-break space/],
    ["an alias inside its anchor", [object("Pod", "one", "spec: &a {b: *a}")], /alias inside its own anchor/],
    ["a name that is no DNS name", [object("Service", "My_App")], /needs a metadata\.name of lower-case/],
    [
      "OpenShift's kinds on Kubernetes",
      [object("Route"), {}, KUBERNETES],
      /lacks\. Remove it, or choose a distribution/,
    ],
    ["a kind in capitals", [object("SERVICE")], /Did you mean the kind Service\?/],
    ["a misspelt kind", [object("Servce")], /Did you mean the kind Service\?/],
    [
      "a bad object in a Template",
      [template("[]", "{apiVersion: v1, kind: Pod}")],
      /app\.yaml:6 needs a metadata\.name/,
    ],
    [
      "a missing parameter",
      [template("[{name: A, required: true}]", "{}")],
      /app\.yaml:1 needs a value for its parameter A/,
    ],
    [
      "an unknown parameter",
      [object("Pod"), { parameters: { A: "hush" } }],
      /manifests\.0 sets the parameter A, which no Template/,
    ],
    ["a generated name", [generatedName], /has a generated parameter in its name/],
    ["a missing path", [{}, { path: "nowhere" }], /nowhere does not exist/],
    ["a folder without manifests", [{ "notes.txt": "" }], /has no object in a \.yaml/],
    ["unknown users", [object("Pod"), { forUsers: "student" }], /names no entry of users/],
    [
      "copies of what has no namespace",
      [object("Namespace"), { forUsers: "a" }, { users: { a: {} } }],
      /no project can have a copy/,
    ],
    [
      "a user's project",
      [object("Namespace", "a"), {}, { users: { a: {} } }],
      /defines the project a, which the key users makes/,
    ],
    [
      "too many copies",
      [`${object("Pod")}---\n${object("Service")}`, { forUsers: "a" }, { users: { a: { count: 1001 } } }],
      /limit of 2000/,
    ],
  ];
  for (const [what, given, message] of refused) {
    it(`refuse ${what}`, () =>
      assert.throws(
        () => read(...given),
        (error: Error) => (assert.match(error.message, message), !error.message.includes("hush")),
      ));
  }

  it("warn of a kind that nothing is known to define", () => {
    const { warnings } = blueprint(configWith(object("Widget", "one", "", "example.test/v1")), "test");
    assert.match(
      warnings.join(),
      /app\.yaml:1 has the kind Widget of example\.test\/v1, which neither OKD 3\.11 nor a manifest/,
    );
  });

  it("are made after what they need, with their images preloaded, and name the loss of their data", async () => {
    const text = [pod("nginx:1"), object("PersistentVolumeClaim"), object("Namespace", "shop")].join("---\n");
    const { all, found, nameOf } = await register(configWith(text, { namespace: "shop" }));
    const waitsFor = (found.get("lab-manifests-shop/Pod/one")?.options.dependsOn as unknown[]).map(nameOf);
    for (const name of ["Namespace/shop", "shop/PersistentVolumeClaim/one", "node01-preload"]) {
      assert.ok(waitsFor.includes(`lab-manifests-${name}`), name);
    }
    assert.match(JSON.stringify(found.get("lab-manifests-node01-preload")?.inputs.images), /library\/nginx:1/);
    assert.deepEqual(comingLosses(all, (await register({})).all).sort(), [
      "the claim one in shop is deleted, with its files",
      "the namespace shop is deleted, with all that is in it",
    ]);
  });

  it("refuse a change that would lose a namespace's objects or stored data, but not that of a claim never made", async () => {
    const setup = async (...objects: string[]) => {
      const { found } = await register(configWith(objects.join("---\n"), { namespace: "shop" }));
      return found.get("lab-manifests-setup")?.inputs ?? {};
    };
    const volume = (path: string) => object("PersistentVolume", "one", `spec: {hostPath: {path: ${path}}}`);
    const [bare, defined] = [await setup(object("Pod")), await setup(object("Pod"), object("Namespace", "shop"))];
    assert.match(await refusalsOf("ManifestSetup", defined, bare), /namespace shop would be deleted, though/);
    assert.match(await refusalsOf("ManifestSetup", bare, defined), /namespace shop exists already/);
    const [before, after] = [await setup(volume("/a")), await setup(volume("/b"))];
    assert.equal(await refusalsOf("ManifestSetup", before, after), "");
    const made = { ...after, existing: ["PersistentVolume/one"] };
    assert.match(await refusalsOf("ManifestSetup", before, made), /spec of PersistentVolume\/one would change/);
  });

  it("keep a secret parameter secret, also in an annotation", () => {
    const resource = Object.create(CustomResource.prototype);
    const props = { kind: "Pod", metadata: { name: "one", annotations: { token: "Hush-Hush-1", note: "plain" } } };
    const mark = keepingSecrets({ values: ["Hush-Hush-1"], inMessages: [], inVariables: false });
    const { metadata } = mark({ type: "kubernetes:core/v1:Pod", name: "one", props, opts: {}, resource })?.props ?? {};
    assert.deepEqual(
      [Output.isInstance(metadata.annotations.token), metadata.annotations.note, metadata.name],
      [true, "plain", "one"],
    );
  });

  it("show in lab diff by field, with no text but images", () => {
    const at = (replicas: number, text: string) => ({ spec: { replicas, image: text, password: text, same: "x" } });
    const lines = [
      "-spec.replicas: 1",
      "+spec.replicas: 2",
      "-spec.image: a",
      "+spec.image: b",
      "-spec.password: [set]",
      "+spec.password: [changed]",
    ];
    assert.deepEqual(objectPatch(at(1, "a"), at(2, "b")).split("\n"), lines);
  });

  it("know OKD's kinds as its OpenAPI document has them", () => {
    const { "apiextensions.k8s.io/v1beta1": ofAnotherServer, ...documented } = SERVED["1.11"];
    assert.equal(ofAnotherServer, "CustomResourceDefinition");
    for (const [apiVersion, kinds] of Object.entries(documented)) {
      for (const kind of kinds.split(/\s+/)) {
        const scope = CLUSTER_WIDE.split(/\s+/).includes(kind) ? "" : "namespaces/{namespace}/";
        const path = `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}/${scope}${pluralOf(kind)}`;
        assert.ok(DOCUMENT.paths[path]?.post, path);
      }
    }
  });
});
