import { optional, z } from "zod";
import * as value from "./values";

const { section, shareable } = value;

/** `true` is the add-on with its defaults, and `false` is the same as leaving it out. */
function addon<Shape extends z.ZodRawShape>(
  description: string,
  shape: Shape,
): z.ZodOptional<z.ZodType<z.output<z.ZodObject<Shape>> | undefined>> {
  const switched = (given: unknown): unknown => {
    const on = value.flag.safeParse(given).data;
    if (on === undefined) return given;
    return on ? {} : undefined;
  };
  return z
    .preprocess(switched, section(shape, "true, false, or a map").optional())
    .optional()
    .meta({ type: ["object", "boolean"], description: `${description} Give \`true\` or a map of settings.` });
}

const etcdVersion = value.matching(/^3\.[1-4]\.\d+$/, "a full etcd version, 3.1.x to 3.4.x, such as 3.2.13", (text) =>
  text.replace(/^v/, ""),
);
const nfsServer = value.matching(
  /^[a-z0-9][a-z0-9.-]*$/i,
  "the server's name or address alone, with its export in path",
);
const nfsExport = value.matching(
  /^\/\P{Cc}*$/u,
  "the path that the server exports: absolute, such as /srv/nfs or /, and not a client's mount point",
  (text) => text.replace(/(?<=.)\/+$/, ""),
);
const registryUser = value.matching(/^[^\p{Cc}:]+$/u, "a user name without a colon");
const archive = value.matching(/^\P{Cc}+$/u, "the path of an archive");
const registryUrl = value.matching(
  /^https?:\/\/[a-z0-9.-]+(:\d+)?$/,
  "a registry's URL with its http:// or https:// and no path, such as https://registry.example.com:5000",
  (text) => text.toLowerCase().replace(/\/$/, ""),
);

export const ETCD_OPERATOR_VERSIONS = ["0.9.3", "0.9.4"] as const;

export const addons = section({
  etcd: addon("This add-on installs the etcd operator and one etcd cluster.", {
    size: shareable(value.wholeNumber(1, 7).prefault(3)).describe("The etcd cluster has this many members."),
    version: shareable(etcdVersion.prefault("3.2.13")).describe("The etcd cluster runs this version of etcd."),
    operatorVersion: shareable(value.oneOf(ETCD_OPERATOR_VERSIONS).prefault("0.9.4")).describe(
      "The lab installs this version of the etcd operator.",
    ),
  }),
  nfs: addon("This add-on gives the cluster a default StorageClass on NFS.", {
    server: shareable(nfsServer.optional()).describe("Volumes are stored on this NFS server, or else on the master."),
    path: shareable(nfsExport.optional()).describe(
      "Your NFS server exports this path, as written in its `/etc/exports`.",
    ),
    provisioner: shareable(value.oneOf(["pool", "dynamic"]).prefault("pool")).describe(
      "The `pool` provisioner makes a fixed set of NFS volumes and needs no image. The `dynamic` one makes a folder for each claim.",
    ),
    volumes: shareable(value.wholeNumber(1, 100).prefault(10)).describe("The NFS pool has this many volumes."),
    registry: shareable(value.flag.prefault(false)).describe(
      "When this is true, OKD's own registry keeps its images on NFS.",
    ),
  }),
  registry: addon("This add-on gives the lab an image registry that every node trusts.", {
    images: value.imageNames.describe(
      "These images are copied into the lab's registry, without their original host names. With your own registry, each node fetches the first image to check that it can pull.",
    ),
    url: shareable(registryUrl.optional()).describe(
      "The nodes use your own registry at this URL. By default the master runs one.",
    ),
    caFile: shareable(value.pemFile.optional()).describe("This PEM file holds the CA of your own registry."),
    user: optional(registryUser).describe("The nodes log in to your own registry as this user. Set `password` too."),
    password: optional(value.password).describe(
      "The nodes log in to your own registry with this password. Set it with `pulumi config set --secret --path addons.registry.password`.",
    ),
  }),
  kubesphere: addon(
    "This add-on installs KubeSphere 2.1.1 on Kubernetes 1.17, and turns `addons.nfs` on. It takes its images from `registry` or `archive`.",
    {
      registry: shareable(registryUrl.optional()).describe("KubeSphere's images come from the registry at this URL."),
      archive: shareable(archive.optional()).describe("KubeSphere's images come from this `docker save` archive."),
    },
  ),
}).prefault({});
