/** The libvirt part of a real stack. Its keys go to the sshd that stands in for the guests. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { Infrastructure } from "../../../components/infrastructure";
import { stackConfig } from "../../../components/stack-config";

const { keys } = new Infrastructure("lab", stackConfig());
pulumi.all([keys.publicKey, keys.hostPrivateKey]).apply(([publicKey, hostKey]) => {
  writeFileSync(join(process.env.GUEST ?? "", "authorized_keys"), publicKey);
  writeFileSync(join(process.env.GUEST ?? "", "host_key"), hostKey);
});
