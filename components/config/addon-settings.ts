/** The settings under `addons`. */
import { z } from "zod";
import * as value from "./values";

const { section } = value;

/** `true` is the add-on with its defaults, and `false` is the same as leaving it out. */
function addon<Shape extends z.ZodRawShape>(
  meaning: string,
  shape: Shape,
): z.ZodOptional<z.ZodType<z.output<z.ZodObject<Shape>> | undefined>> {
  const switched = (given: unknown): unknown => {
    const on = value.flag.safeParse(given).data;
    return on === undefined ? given : on ? {} : undefined;
  };
  return z
    .preprocess(switched, section(shape, "true, false, or a map").optional())
    .optional()
    .meta({ type: ["object", "boolean"], description: `\`true\` or these settings: ${meaning}` });
}

const path = (holds: string): z.ZodType<string> => value.matching(/^\P{Cc}+$/u, `the path of ${holds}`);
const registryUrl = value.matching(
  /^https?:\/\/[a-z0-9.-]+(:\d+)?$/,
  "a registry's URL with its http:// or https:// and no path, such as https://registry.example.com:5000",
  (text) => text.toLowerCase().replace(/\/$/, ""),
);

export const ETCD_OPERATOR_VERSIONS = ["0.9.3", "0.9.4"] as const;

export const addons = section({
  etcd: addon("the etcd operator, with one cluster.", {
    size: value.wholeNumber(1, 7).prefault(3).describe("The number of members."),
    version: value
      .matching(/^3\.[1-4]\.\d+$/, "a full etcd version, 3.1.x to 3.4.x, such as 3.2.13", (text) =>
        text.replace(/^v/, ""),
      )
      .prefault("3.2.13")
      .describe("The members' version."),
    operatorVersion: value.oneOf(ETCD_OPERATOR_VERSIONS).prefault("0.9.4").describe("The operator's version."),
  }),
  nfs: addon("a default StorageClass over NFS.", {
    server: value
      .matching(/^[a-z0-9][a-z0-9.-]*$/i, "the server's name or address alone, with its export in path")
      .optional()
      .describe("Your own server. By default the master exports a folder."),
    path: value
      .matching(
        /^\/\P{Cc}*$/u,
        "the path that the server exports: absolute, such as /srv/nfs or /, and not a client's mount point",
        (text) => text.replace(/(?<=.)\/+$/, ""),
      )
      .optional()
      .describe("What `server` exports, as in its `/etc/exports`."),
    provisioner: value
      .oneOf(["pool", "dynamic"])
      .prefault("pool")
      .describe("A fixed set of volumes that needs no image, or a folder for each claim."),
    volumes: value.wholeNumber(1, 100).prefault(10).describe("How many the pool has."),
    registry: value.flag.prefault(false).describe("On OKD, keeps the integrated registry's images there."),
  }),
  registry: addon("a registry that every node trusts.", {
    images: z
      .array(value.imageName, { error: "must be a list of image names" })
      .prefault([])
      .describe("Copied into the lab's registry, without their own host. Of your own, every node asks for the first."),
    url: registryUrl.optional().describe("Your own registry. By default the master runs one."),
    caFile: path("a PEM file").optional().describe("Its CA, in PEM form."),
    user: value
      .matching(/^[^\p{Cc}:]+$/u, "a user name without a colon")
      .optional()
      .describe("With `password`."),
    password: value.anyPassword
      .optional()
      .describe("Set it by `pulumi config set --secret --path addons.registry.password`."),
  }),
  kubesphere: addon(
    "KubeSphere 2.1.1, on Kubernetes 1.17. It needs `registry` or `archive`, and turns `addons.nfs` on.",
    {
      registry: registryUrl.optional().describe("A registry that has its images."),
      archive: path("an archive").optional().describe("Or a `docker save` archive that has them."),
    },
  ),
}).prefault({});
