import { type Image, isUrl } from "./artefact";

/** The full form of a name, as Docker reads it: `nginx` is `docker.io/library/nginx:latest`. */
export function fullImageName(name: string): string {
  const tagged = /:[^/]+$/.test(name) ? name : `${name}:latest`;
  const hosted = /^([^/]*[.:][^/]*|localhost)\//.test(tagged) ? tagged : `docker.io/${tagged}`;
  return hosted.replace(/^docker\.io\/(?=[^/]+$)/, "docker.io/library/");
}

/** A published image, taken from its own registry or from the user's `sources.images`. */
export function publishedImage(name: string, mirror: string | undefined): Image {
  if (!mirror) return { name, from: { kind: "registry", reference: name, plainHttp: false } };
  if (!isUrl(mirror)) return { name, from: { kind: "folder", path: `${mirror}/${name}` } };
  const { protocol, host, pathname } = new URL(mirror);
  const reference = host + pathname.replace(/\/$/, "") + name.slice(name.indexOf("/"));
  return { name, from: { kind: "registry", reference, plainHttp: protocol === "http:" } };
}
