import { labCommand } from "../../common/command";
import { LabError } from "../../common/errors";
import { type Invocation, say } from "../invocation";
import { Pulumi } from "../pulumi";
import { table } from "../table";

/** The admin is left out, since this list is for handing out. */
export default async function users(invocation: Invocation): Promise<void> {
  const { labs = [] } = (await (await Pulumi.for(invocation)).state()) ?? {};
  const withUsers = labs.filter((lab) => Object.keys(lab.users).length);
  if (withUsers.length > 1) {
    throw new LabError(
      "Several Labs of this stack have users. Export each one's users from your program, and read those outputs.",
    );
  }
  const all = Object.entries(withUsers[0]?.users ?? {}).map(([name, login]) => ({ name, ...login }));
  if (!all.length) {
    const advice = `They are made from the key users, as in student: {count: 12}, by: ${labCommand("up")}`;
    throw new LabError(`No up has made users beside the admin in the stack ${invocation.stack}. ${advice}`);
  }
  if (invocation.json) return console.log(JSON.stringify(all, null, 2));
  const rows = all.map(({ name, password = "", project = "" }) => [name, password, project]);
  // No name or password can have a comma or a quote, or start a formula.
  if (invocation.csv) console.log([["name", "password", "project"], ...rows].map((row) => row.join(",")).join("\n"));
  else console.log(table([["NAME", "PASSWORD", "PROJECT"], ...rows.map((row) => row.map((cell) => cell || "-"))]));
  say(`For a user's kubeconfig, run: ${labCommand("kubeconfig NAME")}`);
}
