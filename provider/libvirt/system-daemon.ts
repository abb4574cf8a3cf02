/** This host's own libvirt, and what a user must do before it lets them in. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../host/programs";
import { tryRun } from "../host/run";
import { type Daemon, HOST_SYSTEM, SYSTEMS } from "../host/systems";

export const SYSTEM_URI = "qemu:///system";

export function systemLibvirtRuns(): boolean {
  return ["libvirt-sock", "virtqemud-sock"].some((socket) => existsSync(join("/run/libvirt", socket)));
}

/** The daemon that is installed, or else the one that installing libvirt will bring. */
function systemDaemon(): Daemon {
  const daemons = HOST_SYSTEM?.daemons ?? [...SYSTEMS.values()].flatMap((system) => system.daemons);
  return daemons.find(({ program }) => findProgram(program)) ?? (daemons[0] as Daemon);
}

export function systemDaemonPrograms(): string[] {
  return [systemDaemon().program, "qemu-system-x86_64", "dnsmasq"];
}

export function startAdvice(): string {
  return `Start libvirt:\n  sudo systemctl enable --now ${systemDaemon().units.join(" ")}`;
}

async function groups(...user: string[]): Promise<string[]> {
  return (await tryRun("id", ["--name", "--groups", ...user])).stdout.trim().split(" ");
}

/** Undefined for root, and for a user whose login has the group. */
async function groupAdvice(): Promise<string | undefined> {
  const uid = process.getuid?.();
  if (uid === 0 || (await groups()).includes("libvirt")) return undefined;
  if ((await groups(String(uid))).includes("libvirt")) {
    return "You have joined the group libvirt since you logged in. Log out and in again, or run: newgrp libvirt";
  }
  return 'Join the group libvirt, and then log out and in again:\n  sudo usermod -aG libvirt "$USER"';
}

/** The steps that this user has still to take before libvirt lets them in. */
export async function accessAdvice(): Promise<string> {
  const group = await groupAdvice();
  if (systemLibvirtRuns()) return group ?? `See what libvirt says: systemctl status ${systemDaemon().program}`;
  return group ? `${startAdvice()}\n${group}` : startAdvice();
}
