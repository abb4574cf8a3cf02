import { remote } from "@pulumi/command";

export const { id, stdout, stderr, create, connection } = new remote.Command(
  "step",
  JSON.parse(process.env.ARGS ?? ""),
);
