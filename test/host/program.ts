/** The libvirt part of a real stack. Its keys go into files, since `lab ssh` takes an emulated host half a minute. */
import { writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as pulumi from "@pulumi/pulumi";
import { checkArgs, stackConfig } from "../../components/args";
import { Infrastructure } from "../../components/infrastructure";

const { keys } = new Infrastructure("lab", checkArgs("lab", stackConfig()));
pulumi.all([keys.privateKey, keys.hostPublicKey]).apply(([privateKey, hostKey]) => {
  writeFileSync(join(homedir(), "guest_key"), privateKey, { mode: 0o600 });
  writeFileSync(join(homedir(), "guest_hosts"), `* ${hostKey}\n`);
});
