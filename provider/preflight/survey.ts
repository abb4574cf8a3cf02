/**
 * Asks for many addresses, and reports each by itself. Every host gets one request at a time, which keeps within
 * the registries' rate limits and runs only as many programs at once as there are hosts.
 */
import { pause, type Progress, waitForAll, withProgress } from "../host/wait";
import { askTag } from "./image-tag";
import { askCommit, askUrl, type Missing } from "./probes";
import { type CheckResult, fault, ok } from "./results";

/** One place where one thing should be. `name` says what that is, and `address` is a URL or an image's full name. */
export type Source =
  | { kind: "file" | "image"; name: string; address: string }
  | { kind: "commit"; name: string; address: string; commit: string };

export type SourceResult = CheckResult & { address: string };

/** The sum of the two is how long a survey can take when nothing answers. */
const PATIENCE = {
  requestSeconds: 15,
  /** A host that has given no clear answer for this long is not asked again. */
  hostSeconds: 25,
};

function hostOf({ kind, address }: Source): string {
  return new URL(kind === "image" ? `https://${address}` : address).host;
}

function ask(source: Source, limitSeconds: number): Promise<Missing[]> {
  const { name, address } = source;
  if (source.kind === "commit") return askCommit(name, address, source.commit, limitSeconds);
  return source.kind === "file" ? askUrl(name, address, limitSeconds) : askTag(name, address, limitSeconds);
}

function resultOf({ name, address }: Source, missing: Missing | undefined): SourceResult {
  if (!missing) return { ...ok("sources", `${address} (${name})`), address };
  // A rate limit does not say that the image is gone.
  const fatal = missing.cause !== "registry-rate-limit";
  return { ...fault("sources", missing.cause, `Cannot get ${address} (${name}): ${missing.reason}`, fatal), address };
}

/** What fails is asked for a second time after all the rest, since a server may refuse a request now and then. */
async function surveyHost(sources: Source[], patience: typeof PATIENCE, onAnswer: () => void): Promise<SourceResult[]> {
  const answers = new Map<Source, Missing | undefined>();
  let lastMissing: Missing | undefined;
  let lastClearAnswer = Date.now();
  for (const source of [...sources, ...sources]) {
    if (answers.has(source) && !answers.get(source)) continue;
    if (Date.now() - lastClearAnswer > patience.hostSeconds * 1000) break;
    const [missing] = await ask(source, patience.requestSeconds);
    if (!answers.has(source)) onAnswer();
    answers.set(source, missing);
    if (!missing || missing.cause === "image-not-found") lastClearAnswer = Date.now();
    else lastMissing = missing;
    if (missing?.cause === "registry-rate-limit") await pause(1);
  }
  const reason = `not asked, since its host kept failing (${lastMissing?.reason})`;
  const notAsked = lastMissing && { ...lastMissing, reason };
  return sources.map((source) => resultOf(source, answers.has(source) ? answers.get(source) : notAsked));
}

/** One result for each source, host by host. */
export async function surveySources(
  sources: Source[],
  progress: Progress,
  patience = PATIENCE,
): Promise<SourceResult[]> {
  const hosts = [...new Set(sources.map(hostOf))];
  let asked = 0;
  const survey = async (host: string): Promise<SourceResult[]> => {
    const own = sources.filter((source) => hostOf(source) === host);
    const found = await surveyHost(own, patience, () => asked++);
    progress(`${host}: ${found.filter(({ status }) => status === "ok").length} of ${found.length} addresses answer`);
    return found;
  };
  const line = (): string => `Asking ${hosts.length} hosts for ${sources.length} addresses (${asked} asked so far)`;
  return (await withProgress(progress, line, () => waitForAll(hosts.map(survey)))).flat();
}
