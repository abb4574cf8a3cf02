import { writeFileSync } from "node:fs";
import * as pulumi from "@pulumi/pulumi";

writeFileSync(process.env.HANDED ?? "", JSON.stringify(pulumi.runtime.allConfig()));
