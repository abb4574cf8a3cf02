/** Finding a program on this host, and what to say when it is missing. */
import which from "which";
import { labCommand } from "../../common/command";
import { HOST_SYSTEM, type System } from "./systems";

/** Debian leaves the sbin folders out of an ordinary user's path. */
export function searchPath(): string {
  return `${process.env.PATH}:/usr/sbin:/sbin`;
}

function locate(name: string): string | undefined {
  return which.sync(name, { nothrow: true, path: searchPath() }) ?? undefined;
}

/** The name by which this host runs the program. */
export function installedName(program: string): string | undefined {
  return [program, ...(HOST_SYSTEM?.otherNames[program] ?? [])].find(locate);
}

export function findProgram(program: string): string | undefined {
  const name = installedName(program);
  return name && locate(name);
}

export function packagesFor(programs: string[], system: System): string[] {
  return [...new Set(programs.flatMap((program) => system.packages[program] ?? program))];
}

export function installAdvice(programs: string[], system: System | undefined): string {
  if (!system) return "Install with your distribution's package manager.";
  const unpackaged = programs.filter((program) => system.unpackaged.includes(program));
  if (!unpackaged.length) return `Run:\n  sudo ${[...system.install, ...packagesFor(programs, system)].join(" ")}`;
  const lack = `${system.name} does not package ${unpackaged.join(" or ")}`;
  if (!unpackaged.includes("mmdebstrap")) return `${lack}.`;
  return (
    `${lack}, so this lab's images cannot be built here.\n` +
    `Run ${labCommand("bundle export")} on Debian or Ubuntu, and then ${labCommand("bundle import")} on this host.`
  );
}

export function missingPrograms(programs: string[]): string {
  return `These programs are missing: ${programs.join(", ")}. ${installAdvice(programs, HOST_SYSTEM)}`;
}
