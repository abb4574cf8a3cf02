/** The key `manifests`. */
import { optional, z } from "zod";
import * as value from "./values";

const { section, shareable } = value;

export const NAMESPACE_NAME = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

const path = value.matching(/^\P{Cc}+$/u, "the path of a file or a folder");
const namespace = value.matching(NAMESPACE_NAME, "a name of up to 63 lower-case letters, digits and hyphens");
const parameter = z.preprocess(
  (given) => (typeof given === "number" || typeof given === "boolean" ? String(given) : given),
  z.string({ error: "must be text" }),
);

const entry = section(
  {
    path: shareable(path.optional()).describe("The objects come from this file, or from the files under this folder."),
    namespace: shareable(namespace.optional()).describe(
      "Objects that name no namespace go into this one, which is made if it is missing. The default is `default`.",
    ),
    forUsers: optional(value.matching(/^\S+$/, "a name from users")).describe(
      "Each user of this entry of `users` gets a copy of the objects, in their own project.",
    ),
    parameters: z
      .record(z.string(), parameter, { error: "must be a map from names to values" })
      .optional()
      .describe("The OpenShift Templates among the objects get these values for their parameters."),
  },
  "a path, or a map",
);

export const manifests = z
  .array(
    z
      .preprocess((given) => (typeof given === "string" ? { path: given } : given), entry)
      .meta({ type: ["object", "string"], shareable: true }),
    { error: "must be a list of files and folders, such as [apps/]" },
  )
  .prefault([])
  .describe(
    "The lab applies the objects in these files and folders once the cluster is up. Give each as a path, or as a map with the keys below.",
  );
