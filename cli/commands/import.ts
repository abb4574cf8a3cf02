import { writeFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { labCommand } from "../../common/command";
import { formatMiB } from "../../common/size";
import { shortName } from "../../common/stack-name";
import { twinOf } from "../../components/import";
import { readInventory } from "../../components/import/inventory";
import { noteLines, printable } from "../../components/import/notes";
import { stackText } from "../../components/import/stack-text";
import { concealedConfig, newStackFile, takenRanges } from "../imported-stack";
import { type Invocation, warn } from "../invocation";

export default function importInventory(invocation: Invocation): void {
  const file = newStackFile(invocation);
  const path = resolve(invocation.from, invocation.args[0] ?? "");
  const options = { ...invocation, stack: shortName(invocation.stack), takenRanges: takenRanges(invocation) };
  const twin = twinOf(readInventory(path), options);
  const { config, salt } = concealedConfig(twin, invocation);
  const notes = twin.notes.list();
  const heading = `A twin of the cluster in ${printable(basename(path))}. See docs/guides/migration.md.`;
  writeFileSync(file, stackText(config, [heading, ...noteLines(notes)], salt), { flag: "wx" });

  for (const warning of twin.lab.warnings) warn(warning);
  if (invocation.json) return console.log(JSON.stringify({ file: resolve(file), notes }, null, 2));
  const { nodes } = twin.lab.plan;
  const count = nodes.length === 1 ? "1 node" : `${nodes.length} nodes`;
  const memory = formatMiB(nodes.reduce((sum, { memoryMiB }) => sum + memoryMiB, 0));
  console.log(noteLines(notes).slice(1).join("\n"));
  console.log(`\nWrote ${resolve(file)}: ${count} with ${memory} of memory. Try next:\n  ${labCommand("plan")}`);
}
