import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { eventually } from "../../provider/host/wait";
import { scratchFolder } from "./project";

/** A real registry. Each image in it has one file, /name, that holds the image's name. */
export async function startRegistry(
  port: number,
  names: string[],
  far?: { host: string; certificate: string; key: string },
) {
  const cwd = scratchFolder();
  const addr = `${far?.host ?? "127.0.0.1"}:${port}`;
  const url = `${far ? "https" : "http"}://${addr}`;
  const write = (name: string, content: unknown) => writeFileSync(join(cwd, name), JSON.stringify(content));
  write("registry.yml", {
    version: "0.1",
    storage: { filesystem: { rootdirectory: cwd } },
    http: { addr, tls: far && { certificate: far.certificate, key: far.key } },
  });
  const server = execa("docker-registry", ["serve", "registry.yml"], { cwd, reject: false, stdio: "ignore" });
  await eventually(20, () => execa("curl", ["-skf", `${url}/v2/`]));

  const push = async (name: string) => {
    write("name", name);
    await execa("tar", ["-cf", "layer.tar", "name"], { cwd });
    const layer = `sha256:${createHash("sha256")
      .update(readFileSync(join(cwd, "layer.tar")))
      .digest("hex")}`;
    write("config.json", {
      architecture: "amd64",
      os: "linux",
      config: {},
      rootfs: { type: "layers", diff_ids: [layer] },
    });
    write("manifest.json", [{ Config: "config.json", Layers: ["layer.tar"] }]);
    await execa("tar", ["-cf", "image.tar", "manifest.json", "config.json", "layer.tar"], { cwd });
    const target = `docker://${addr}${name.slice(name.indexOf("/"))}`;
    await execa("skopeo", ["copy", "--dest-tls-verify=false", "docker-archive:image.tar", target], { cwd });
  };
  for (const name of names) await push(name);
  return { url, push, stop: async () => void (server.kill(), await server) };
}
