/** The `okd-lab` command: `lab`, for the nearest project and in that project's own version of the package. */
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { findUp } from "../common/paths";

const project = findUp(process.cwd(), "Pulumi.yaml") ?? process.cwd();
const its = join(project, "node_modules/okd-lab/cli");
// eslint-disable-next-line @typescript-eslint/no-require-imports -- the path is known only now
const { main } = require(join(existsSync(its) ? realpathSync(its) : __dirname, "main.ts")) as typeof import("./main");
main(project);
