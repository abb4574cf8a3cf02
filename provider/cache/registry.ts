/** Serves cached images, read-only and on loopback, in as much of the registry protocol as a pull needs. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createReadStream } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";
import { blobPath, type Manifest } from "./blobs";

const DOCKER_LAYERS: Record<string, string> = {
  "application/vnd.oci.image.layer.v1.tar": "application/vnd.docker.image.rootfs.diff.tar",
  "application/vnd.oci.image.layer.v1.tar+gzip": "application/vnd.docker.image.rootfs.diff.tar.gzip",
};

/** Docker 1.13 cannot read an OCI manifest, so the same blobs are offered under Docker's media types. */
function servedManifest({ config, layers }: Manifest): { mediaType: string } & Record<string, unknown> {
  if (layers.some((layer) => !DOCKER_LAYERS[layer.mediaType])) {
    return { schemaVersion: 2, mediaType: "application/vnd.oci.image.manifest.v1+json", config, layers };
  }
  return {
    schemaVersion: 2,
    mediaType: "application/vnd.docker.distribution.manifest.v2+json",
    config: { ...config, mediaType: "application/vnd.docker.container.image.v1+json" },
    layers: layers.map(({ mediaType, digest, size }) => ({ mediaType: DOCKER_LAYERS[mediaType], digest, size })),
  };
}

export function servedDigest(image: Manifest): string {
  const hash = createHash("sha256").update(JSON.stringify(servedManifest(image)));
  return `sha256:${hash.digest("hex")}`;
}

function respond(images: Map<string, Manifest>, request: IncomingMessage, response: ServerResponse): void {
  const [, name = "", kind, reference] = /^\/v2\/(.+)\/(manifests|blobs)\/([^/?]+)/.exec(request.url ?? "") ?? [];
  const image = images.get(name);
  const blob = image && [image.config, ...image.layers].find(({ digest }) => digest === reference);
  response.setHeader("Docker-Distribution-API-Version", "registry/2.0");
  if (request.method !== "GET" && request.method !== "HEAD") {
    response.writeHead(405).end();
  } else if (image && kind === "manifests") {
    const manifest = servedManifest(image);
    const body = Buffer.from(JSON.stringify(manifest));
    response.writeHead(200, {
      "Content-Type": manifest.mediaType,
      "Content-Length": body.length,
      "Docker-Content-Digest": servedDigest(image),
    });
    response.end(body);
  } else if (blob) {
    response.writeHead(200, { "Content-Length": blob.size, "Docker-Content-Digest": blob.digest });
    if (request.method === "HEAD") response.end();
    // A failure on either side closes the connection, which the client reports.
    else pipeline(createReadStream(blobPath(blob.digest)), response, () => undefined);
  } else {
    response.writeHead(request.url === "/v2/" ? 200 : 404).end();
  }
}

/** Serves each image under its key, with any tag, while the work runs. */
export async function withRegistry<T>(images: Map<string, Manifest>, use: (port: number) => Promise<T>): Promise<T> {
  const server = createServer((request, response) => respond(images, request, response)).listen(0, "127.0.0.1");
  server.keepAliveTimeout = 0;
  await once(server, "listening");
  try {
    return await use((server.address() as AddressInfo).port);
  } finally {
    server.close();
    server.closeAllConnections();
  }
}
