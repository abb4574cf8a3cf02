/** The stack config: its keys, kinds and defaults. docs/configuration.md explains each key. */
import { z } from "zod";
import * as value from "./values";

const GIB = 1024;

export const DISTRIBUTIONS = ["okd", "kubernetes"] as const;
export const ROLES = ["master", "worker"] as const;
export const COMPONENTS = ["monitoring", "service-catalog", "metrics-server"] as const;

/** A map with fixed keys. An unknown key's issue carries the known ones, for a suggestion. */
function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const keys = Object.keys(shape).join(", ");
  return z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? keys : `must be a map with the keys ${keys}`),
  });
}

const cpus = value.wholeNumber(1, 256);
const memory = value.sizeMiB(256, 4096 * GIB, "8GiB");
const disk = value.sizeMiB(GIB, 65536 * GIB, "60GiB");
const sha256 = value.matching(/^[0-9a-f]{64}$/, "64 hexadecimal digits", (text) => text.toLowerCase());

const node = section({
  role: value.oneOf(ROLES).default("worker"),
  address: value.address.optional(),
  cpus: cpus.optional(),
  memory: memory.optional(),
  disk: disk.optional(),
});

export const schema = section({
  distribution: value.oneOf(DISTRIBUTIONS).default("okd"),
  domain: value.domain.default("okd.test"),
  network: section({
    cidr: value.cidr.optional(),
    existing: value.matching(/^\w[\w.:+-]*$/, "the name of a libvirt network, such as default").optional(),
  }).prefault({}),
  machine: section({
    cpus: cpus.default(2),
    memory: memory.default(8 * GIB),
    disk: disk.default(60 * GIB),
  }).prefault({}),
  nodes: z
    .record(z.string(), node, { error: "must be a map from names to nodes, such as master01: {role: master}" })
    .prefault({ master01: { role: "master" }, node01: {}, node02: {} }),
  adminUser: value
    .matching(/^[A-Za-z0-9][\w.@-]{0,62}$/, "a user name of up to 63 letters, digits and . _ @ -")
    .default("admin"),
  adminPassword: value.password.optional(),
  install: section({
    attempts: value.wholeNumber(1, 20).default(3),
    components: z.array(value.oneOf(COMPONENTS), { error: "must be a list, such as [monitoring]" }).default([]),
    variables: z.record(z.string(), z.unknown(), { error: "must be a map from names to values" }).default({}),
  }).prefault({}),
  extraImages: z.array(value.imageName, { error: "must be a list of image names" }).default([]),
  libvirtUri: value.matching(/^qemu(\+\w+)?:\/\/\S+$/, "a libvirt URI such as qemu:///system").optional(),
  sources: section({
    guestImage: value.source.optional(),
    guestImageSha256: sha256.optional(),
    installer: value.source.optional(),
    rpms: value.source.optional(),
    images: value.source.optional(),
    client: value.source.optional(),
  }).prefault({}),
  storagePath: value.matching(/^\/\P{Cc}+$/u, "an absolute path to a folder on the hypervisor").optional(),
  allowUndersized: value.flag.default(false),
});

export type Config = z.output<typeof schema>;
export type Role = (typeof ROLES)[number];
export type DistributionName = Config["distribution"];

/** Config as the user wrote it, by key, without the `okd-lab:` prefix. */
export type RawConfig = Record<string, unknown>;

export const NAMESPACE = "okd-lab";
