/** From the key `manifests` to the objects that a lab applies, and what is wrong with them. */
import { type Problem, systemReason } from "../../common/errors";
import { identityOf, type KubeObject } from "../../common/kube-object";
import type { PlannedLab } from "../addons/addon";
import { isPlaceholder } from "../config/encrypted";
import type { Plan } from "../config/plan";
import { DEFAULT_VERSION } from "../distributions/kubernetes/releases";
import { usersOf, usersOfEntry } from "../users/planned";
import { type Api, ClusterApis } from "./apis";
import { type Located, ManifestError, readDocuments } from "./documents";
import { manifestFiles, manifestText } from "./files";
import { imageNamesIn, usingPreloaded } from "./images";
import { asObject, isTemplate, withoutLists, withoutTemplate } from "./objects";
import { parameterNames } from "./template";

const MOST_OBJECTS = 2000;

type Entry = Plan["manifests"][number];

export interface Manifest {
  object: KubeObject;
  /** Its file and line, as in `apps/shop.yaml:12`. */
  where: string;
  api: Api;
}

export interface Manifests {
  manifests: Manifest[];
  images: string[];
  problems: Problem[];
  warnings: Problem[];
}

/** An object before its API is known. `namespace` is its entry's, and `isCopy` says that this is a user's project. */
type Read = Omit<Manifest, "api"> & { namespace?: string; isCopy: boolean };

class Reader {
  readonly problems = new Map<string, Problem>();

  constructor(private readonly plan: Plan) {}

  /** Gives nothing if the work fails, and notes why. */
  attempt<T>(where: string, work: () => T[]): T[] {
    try {
      return work();
    } catch (error) {
      const isOurs = error instanceof ManifestError;
      if (!isOurs && !(error instanceof Error && "syscall" in error)) throw error;
      const key = isOurs && error.line ? `${where}:${error.line}` : where;
      const message = isOurs ? error.message : `cannot be read: ${systemReason(error)}.`;
      this.problems.set(key + message, { key, message });
      return [];
    }
  }

  private namespacesOf({ namespace, forUsers }: Entry): (string | undefined)[] {
    if (forUsers === undefined) return [namespace];
    if (namespace) throw new ManifestError("has both forUsers and namespace. Remove one.");
    if (!this.plan.users[forUsers]?.project) {
      throw new ManifestError("has a forUsers that names no entry of users with projects. Name one, such as student.");
    }
    return usersOfEntry(this.plan, forUsers).map(({ project }) => project);
  }

  private documentsOf(path: string): (Located & { file: string })[] {
    return this.attempt(path, () => manifestFiles(path)).flatMap((file) =>
      this.attempt(file, () => readDocuments(manifestText(file)).flatMap(withoutLists)).map((each) => ({
        ...each,
        file,
      })),
    );
  }

  entry(entry: Entry): Read[] {
    const { path, parameters = {}, forUsers } = entry;
    if (!path) throw new ManifestError("needs a path.");
    // Only the program has an encrypted path, and so only it can read the files.
    if (isPlaceholder(path)) return [];
    const earlierProblems = this.problems.size;
    const documents = this.documentsOf(path);
    if (!documents.length && this.problems.size === earlierProblems) {
      throw new ManifestError(
        `names ${path}, which has no object in a .yaml, .yml or .json file. Add one, or remove the entry.`,
      );
    }
    const known = documents.flatMap(({ content }) => (isTemplate(content) ? parameterNames(content) : []));
    const unknown = Object.keys(parameters).find((name) => !known.includes(name));
    if (unknown && this.problems.size === earlierProblems) {
      throw new ManifestError(`sets the parameter ${unknown}, which no Template in ${path} has. Check its spelling.`);
    }
    const namespaces = this.namespacesOf(entry);
    if (namespaces.length * documents.length > MOST_OBJECTS) throw tooMany();
    return namespaces.flatMap((namespace) =>
      documents.flatMap(({ file, ...document }) =>
        this.attempt(`${file}:${document.line}`, () => withoutTemplate(document, parameters, namespace ?? "")).flatMap(
          ({ line, content }) => {
            const where = `${file}:${line}`;
            return this.attempt(where, () => [
              { object: asObject(content), where, namespace, isCopy: Boolean(forUsers) },
            ]);
          },
        ),
      ),
    );
  }
}

function tooMany(): ManifestError {
  return new ManifestError(`has more objects than the limit of ${MOST_OBJECTS}, with each user's copies. Remove some.`);
}

/** Gives the object its API and its namespace. */
function placed({ object, where, namespace: ofEntry, isCopy }: Read, apis: ClusterApis): Manifest {
  const api = apis.of(object);
  const { namespace: own, ...metadata } = object.metadata;
  if (isCopy && api.isNamespaced === false) {
    throw new ManifestError(
      `has the kind ${object.kind}, which no project can have a copy of. Move it to an entry without forUsers.`,
    );
  }
  // Only the cluster knows whether a kind that we do not know has namespaces. Its provider fills in `default` if so.
  const chosen = (isCopy ? ofEntry : own || ofEntry) ?? (api.isNamespaced && "default");
  const namespace = api.isNamespaced !== false && chosen ? { namespace: chosen } : {};
  const whole = { ...object, apiVersion: api.apiVersion, metadata: { ...metadata, ...namespace } };
  return { object: usingPreloaded(whole), where, api };
}

export function isNamespace({ kind, apiVersion }: KubeObject): boolean {
  return kind === "Namespace" || (kind === "Project" && apiVersion.startsWith("project.openshift.io/"));
}

function read({ plan, distribution }: PlannedLab): Manifests {
  const reader = new Reader(plan);
  const found = plan.manifests.flatMap((entry, index) =>
    reader.attempt(`manifests.${index}`, () => reader.entry(entry)),
  );
  if (found.length > MOST_OBJECTS) {
    return { manifests: [], images: [], problems: [{ key: "manifests", message: tooMany().message }], warnings: [] };
  }
  const version = plan.distribution === "okd" ? "1.11" : (plan.kubernetesVersion ?? DEFAULT_VERSION);
  const title = `${distribution.title} ${version === "1.11" ? "3.11" : version}`;
  const definitions = found.map(({ object }) => object).filter(({ kind }) => kind === "CustomResourceDefinition");
  const apis = new ClusterApis(version, title, definitions);
  const projects = new Set(usersOf(plan).map(({ project }) => project));
  const places = new Map<string, string>();
  const manifests = found.flatMap((each) =>
    reader.attempt(each.where, () => {
      const manifest = placed(each, apis);
      const { object } = manifest;
      const twin = places.get(identityOf(object));
      if (twin)
        throw new ManifestError(
          `defines the ${object.kind} ${object.metadata.name}, as ${twin} does. Remove one, or name each file once.`,
        );
      if (isNamespace(object) && projects.has(object.metadata.name)) {
        throw new ManifestError(`defines the project ${object.metadata.name}, which the key users makes. Remove it.`);
      }
      places.set(identityOf(object), each.where);
      return [manifest];
    }),
  );
  const warnings = unknownKinds(manifests).map(({ apiVersion, kind, where }) => ({
    key: where,
    message: `has the kind ${kind} of ${apiVersion}, which neither ${title} nor a manifest defines. Unless the cluster has it by then, up applies no manifest.`,
  }));
  const images = [...new Set(manifests.flatMap(({ object }) => imageNamesIn(object)))].sort();
  return { manifests, images, problems: [...reader.problems.values()], warnings };
}

/** The kinds that something else must have added to the cluster, each with the place of its first object. */
export function unknownKinds(manifests: Manifest[]): { apiVersion: string; kind: string; where: string }[] {
  const unknown = manifests.filter(({ api }) => api.isNamespaced === undefined).toReversed();
  const byKind = unknown.map(
    ({ object: { apiVersion, kind }, where }) => [`${apiVersion} ${kind}`, { apiVersion, kind, where }] as const,
  );
  return [...new Map(byKind).values()].toReversed();
}

/** Copies of a plan share its list of entries, so the files are read once for all of them. */
const readBefore = new WeakMap<Plan["manifests"], Manifests>();

export function manifestsOf(lab: PlannedLab): Manifests {
  const known = readBefore.get(lab.plan.manifests) ?? read(lab);
  readBefore.set(lab.plan.manifests, known);
  return known;
}
