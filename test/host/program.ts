/** The libvirt part of a real stack. Its keys go into files, since `lab ssh` takes an emulated host half a minute. */
import * as pulumi from "@pulumi/pulumi";
import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { checkArgs, stackConfig } from "../../components/args";
import { Infrastructure } from "../../components/infrastructure";
import { readRecorded, watchLab } from "../../components/recorded";

const recorded = readRecorded();
const options = { transformations: [watchLab("lab", recorded).transformation] };
const { keys } = new Infrastructure("lab", { ...checkArgs("lab", stackConfig()), recorded }, options);
pulumi.all([keys.privateKey, keys.hostPublicKey]).apply(([privateKey, hostKey]) => {
  writeFileSync(join(homedir(), "guest_key"), privateKey, { mode: 0o600 });
  writeFileSync(join(homedir(), "guest_hosts"), `* ${hostKey}\n`);
});
