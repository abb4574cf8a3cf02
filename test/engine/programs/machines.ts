/** The libvirt part of a real stack. Its keys go to the sshd that stands in for the guests. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { checkArgs, stackConfig } from "../../../components/args";
import { Infrastructure } from "../../../components/infrastructure";

const { keys } = new Infrastructure("lab", checkArgs("lab", stackConfig()));
pulumi.all([keys.publicKey, keys.hostPrivateKey]).apply(([publicKey, hostKey]) => {
  writeFileSync(join(process.env.GUEST ?? "", "authorized_keys"), publicKey);
  writeFileSync(join(process.env.GUEST ?? "", "host_key"), hostKey);
});
