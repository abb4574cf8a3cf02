/** The libvirt part of a real stack. Its keys go to the sshd that stands in for the guests. */
import * as pulumi from "@pulumi/pulumi";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkArgs, stackConfig } from "../../../components/args";
import { Infrastructure } from "../../../components/infrastructure";
import { readRecorded, watchLab } from "../../../components/recorded";

const recorded = readRecorded();
const options = { transformations: [watchLab("lab", recorded).transformation] };
const { keys } = new Infrastructure("lab", { ...checkArgs("lab", stackConfig()), recorded }, options);
pulumi.all([keys.publicKey, keys.hostPrivateKey]).apply(([publicKey, hostKey]) => {
  writeFileSync(join(process.env.GUEST ?? "", "authorized_keys"), publicKey);
  writeFileSync(join(process.env.GUEST ?? "", "host_key"), hostKey);
});
