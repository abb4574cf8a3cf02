import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { ensureToolchain } from "../../cli/setup";
import { installPlugins, pluginAt } from "../../cli/setup/official";
import { archiveOf, useFileServer, writeFiles } from "../support/file-server";
import { scratchFolder } from "../support/project";

describe("a checked plugin", () => {
  before(() => ensureToolchain(console.error));
  const site = useFileServer();

  it("is installed into Pulumi's home, also beside a later version, and passes the next run's check", async () => {
    const home = writeFiles(scratchFolder(), { "plugins/resource-demo-v4.0.0/pulumi-resource-demo": "later" });
    process.env.PULUMI_HOME = home;
    const plugin = pluginAt(site.url, "demo", "1.2.3");
    const archive = await archiveOf({ "pulumi-resource-demo": "published" }, "-z");
    const list = `${createHash("sha256").update(archive).digest("hex")}  ${basename(plugin.archive.url)}\n`;
    site.answer = ({ url }, response) => response.end(url?.endsWith(".txt") ? list : archive);
    for (let run = 0; run < 2; run++) await installPlugins(() => undefined, [plugin]);
    assert.equal(readFileSync(join(home, "plugins/resource-demo-v1.2.3/pulumi-resource-demo"), "utf8"), "published");
    assert.equal(site.requests.length, 2);
  });
});
