import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { LabError } from "../../common/errors";
import { cachePath, withScratch } from "../../common/paths";
import type { Inputs } from "../../common/resources";
import { quote } from "../../common/shell";
import { obtainFolder } from "../cache";
import { atCreationOnly, type Context, type Handler } from "../handler";
import { withProxy } from "../host/proxy";
import { endOfOutput, run } from "../host/run";
import { sshWhenUp } from "../ssh";

const UNPACK = 'rm -rf "$0" && mkdir -p "$0" && tar -xm --no-same-owner -C "$0" && chmod -R go+rX,go-w "$0" && sync';

export async function fillFolder(
  { connection, content, part = "", path, proxy }: Inputs["Upload"],
  { progress }: Context,
): Promise<void> {
  const folder = join(await withProxy(proxy, () => obtainFolder(content, progress)), part);
  if (!existsSync(folder)) throw new LabError(`The ${content.name} has no ${part}. Correct sources in the stack file.`);
  await withScratch(async (scratch) => {
    const archive = join(scratch, "upload.tar");
    await run("tar", ["-cf", archive, "--exclude=.git", "-C", folder, "."]);
    progress(`Copying the ${content.name}`);
    const command = `sudo sh -c ${quote(UNPACK)} ${quote(path)}`;
    const result = await sshWhenUp(connection, command, () => ({ input: createReadStream(archive) }));
    if (result.status !== 0)
      throw new LabError(`Could not fill ${path} on ${connection.host}:\n${endOfOutput(result)}`);
  }, cachePath());
}

/** A folder on a node, filled from an artefact. */
export const upload: Handler<Inputs["Upload"]> = {
  onChange: {
    volume: "replace",
    content: "update",
    part: "update",
    path: "update",
    stamp: "update",
    ...atCreationOnly("connection", "keepsExisting", "proxy"),
  },

  async create(inputs, context) {
    const { connection, path, keepsExisting } = inputs;
    const isThere = keepsExisting && (await sshWhenUp(connection, `test -d ${quote(path)}`, () => ({}))).status === 0;
    if (!isThere) await fillFolder(inputs, context);
  },

  update: (_id, _olds, news, context) => fillFolder(news, context),
};
