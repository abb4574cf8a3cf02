/** Checks that everything the cache lacks can be downloaded. All sources are asked at once, each for a header at most. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { type Artefact, type Image, isOptional, userPath } from "../../common/artefact";
import { addressesOf, referencesOf } from "../../common/fallbacks";
import { fullImageName } from "../../common/images";
import type { Requirements } from "../../common/requirements";
import { CONDA_ADVICE, findConda, hasArtefact } from "../cache";
import { hasImage } from "../cache/images";
import { tryRun } from "../host/run";
import { askGit, askRegistry, askUrl, type InRegistry, type Missing } from "./probes";
import { type CheckResult, fault, HOST_SETUP, ok } from "./results";

/** The names in each `docker save` file, or why it has none. One file is read once, however many images it has. */
type Listings = Map<string, Promise<string[] | string>>;

function atPath(name: string, path: string, cause: string): Missing[] {
  return existsSync(userPath(path)) ? [] : [{ name, cause, reason: `there is no ${userPath(path)}` }];
}

/** One of the sources is enough. If none has it, the failure of the first is given. */
async function anyOf(questions: Promise<Missing[]>[]): Promise<Missing[]> {
  const answers = await Promise.all(questions);
  return answers.every(({ length }) => length) ? (answers[0] ?? []) : [];
}

async function askArtefact(artefact: Artefact, limit: number): Promise<Missing[]> {
  const name = `the ${artefact.name}`;
  if (hasArtefact(artefact)) return [];
  switch (artefact.kind) {
    case "local":
      return atPath(name, artefact.path, "source-unreachable");
    case "download":
      return anyOf(addressesOf(artefact).map((url) => askUrl(name, url, limit)));
    case "git":
      return askGit(name, artefact.url, limit);
    case "conda":
      return findConda() ? [] : [{ name, cause: HOST_SETUP, reason: `they ${CONDA_ADVICE}` }];
    case "build":
      return (await Promise.all(Object.values(artefact.needs ?? {}).map((each) => askArtefact(each, limit)))).flat();
    case "files":
      return [];
  }
}

async function namesIn(file: string): Promise<string[] | string> {
  if (!existsSync(file)) return `there is no ${file}`;
  const { stdout, stderr } = await tryRun("tar", ["-xOf", file, "--occurrence", "manifest.json"]);
  try {
    return (JSON.parse(stdout) as { RepoTags?: string[] }[]).flatMap((each) => each.RepoTags ?? []).map(fullImageName);
  } catch {
    return `${file} is not a whole archive from docker save (${stderr.split("\n")[0] || "its manifest.json is no list"})`;
  }
}

async function askSaved(name: string, file: string, listings: Listings): Promise<Missing[]> {
  const listing = listings.get(file) ?? namesIn(file);
  listings.set(file, listing);
  const names = await listing;
  if (typeof names === "string") return [{ name, cause: "source-unreachable", reason: names }];
  if (names.includes(fullImageName(name))) return [];
  return [{ name, cause: "image-not-found", reason: `it is not in ${file}` }];
}

/** Docker Hub counts a question as a pull, so a second source is asked only if the first refuses or takes half the time. */
async function askRegistries(name: string, from: InRegistry, limit: number): Promise<Missing[]> {
  const usual = askRegistry(name, from, limit);
  const early = await Promise.race([usual, setTimeout((limit / 2) * 1000, undefined, { ref: false })]);
  if (early?.length === 0) return [];
  const [, ...others] = referencesOf(from.reference);
  return anyOf([usual, ...others.map((reference) => askRegistry(name, { ...from, reference }, limit / 2))]);
}

async function askImage(image: Image, limit: number, listings: Listings): Promise<Missing[]> {
  const { name, from } = image;
  if (hasImage(image)) return [];
  if (from.kind === "archive") return askArtefact(from.build, limit);
  if (from.kind === "saved") return askSaved(name, userPath(from.path), listings);
  if (from.kind === "folder") return atPath(name, join(from.path, "manifest.json"), "image-not-found");
  return askRegistries(name, from, limit);
}

/** A missing thing, with what its image, if it is one, says about doing without it. */
type Lack = Missing & Pick<Image, "ifMissing" | "setting"> & { optional?: boolean };

async function askAll({ artefacts, images }: Requirements, mirrors: string[], limit: number): Promise<Lack[]> {
  const listings: Listings = new Map();
  const packages = anyOf(mirrors.map((url) => askUrl("the nodes' packages", url, limit)));
  const answers = await Promise.all([
    ...artefacts.map((each) => askArtefact(each, limit)),
    ...images.map(async (image) => {
      const about = { optional: isOptional(image), ifMissing: image.ifMissing, setting: image.setting };
      return (await askImage(image, limit, listings)).map((each) => ({ ...each, ...about }));
    }),
    // The nodes may have a way to their packages that this host lacks, and are asked when they are up.
    packages.then((all) => all.map((each) => ({ ...each, optional: true }))),
  ]);
  return answers.flat();
}

/** `fatal` is false for a lab that has machines, and may need none of it again. `limit` is in seconds. */
export async function askSources(requirements: Requirements, fatal: boolean, limit: number): Promise<CheckResult[]> {
  const lacks = await askAll(requirements, fatal ? requirements.mirrors : [], limit);
  if (!lacks.length) return [ok("sources", "None is missing. Package registries are not asked.")];
  const groups = new Map<string, [Lack, ...Lack[]]>();
  const proxy = requirements.proxy?.url && new URL(requirements.proxy.url);
  for (const each of lacks) {
    if (proxy && each.reason.includes(`connect to ${proxy.hostname} port`)) each.cause = "proxy-failed";
    // A registry that is out of reach is so for every image.
    const key = `${Boolean(each.optional)} ${each.cause} ${each.cause === "image-not-found" ? each.name : each.reason}`;
    const earlier = groups.get(key);
    groups.set(key, earlier ? [...earlier, each] : [each]);
  }
  const results = [...groups.values()].map((group) => {
    const { cause, reason, optional, timedOut } = group[0];
    const names = [...new Set(group.map(({ name }) => name))].join(", ");
    const effects = new Set(group.flatMap(({ ifMissing }) => ifMissing ?? []));
    const message = [`Cannot get ${names}: ${reason}`, ...effects].join("\n");
    return { ...fault("sources", cause, message, fatal && !optional), timedOut };
  });
  const last = results.findLast(({ status, cause }) => status === "failed" && cause !== HOST_SETUP);
  const settings = new Set(lacks.filter(({ optional }) => !optional).map(({ setting }) => setting ?? "sources"));
  const advice =
    proxy && results.some(({ cause }) => cause === "proxy-failed")
      ? `The proxy is ${proxy.host}, from ${requirements.proxy?.configured ? "proxy.url" : "the environment"}. Check its address, user and password.`
      : `Check the connection, or name other copies under ${[...settings].join(" and ")}.`;
  if (last) last.message += `\n${advice} ${requirements.sourceAdvice}`.trimEnd();
  return results;
}
