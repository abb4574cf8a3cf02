import ipaddr from "ipaddr.js";
import { digest } from "./digest";

function toNumber(address: string): number {
  return Buffer.from(ipaddr.IPv4.parse(address).toByteArray()).readUInt32BE();
}

function toAddress(value: number): string {
  return [24, 16, 8, 0].map((shift) => (value >>> shift) & 255).join(".");
}

function bounds(cidr: string): { first: number; last: number } {
  return {
    first: toNumber(ipaddr.IPv4.networkAddressFromCIDR(cidr).toString()),
    last: toNumber(ipaddr.IPv4.broadcastAddressFromCIDR(cidr).toString()),
  };
}

export function isCidr(text: string): boolean {
  return ipaddr.IPv4.isValidCIDRFourPartDecimal(text);
}

export function prefixOf(cidr: string): number {
  return ipaddr.IPv4.parseCIDR(cidr)[1];
}

/** The same range, written with its first address. */
export function normalCidr(cidr: string): string {
  return `${toAddress(bounds(cidr).first)}/${prefixOf(cidr)}`;
}

export function gatewayOf(cidr: string): string {
  return toAddress(bounds(cidr).first + 1);
}

export function overlap(a: string, b: string): boolean {
  return bounds(a).first <= bounds(b).last && bounds(b).first <= bounds(a).last;
}

/** The addresses that a node may have: all but the network's own, the first and the broadcast address. */
export function nodeRange(cidr: string): { from: string; to: string; has(address: string): boolean } {
  const { first, last } = bounds(cidr);
  return {
    from: toAddress(first + 2),
    to: toAddress(last - 1),
    has: (address) => toNumber(address) >= first + 2 && toNumber(address) < last,
  };
}

const CLASSIC_OFFSETS = new Map([
  ["node01", 158],
  ["master01", 159],
]);

/**
 * An address that depends on this name alone, so that adding a node moves no other.
 * Numbered names take consecutive addresses, and so do not collide within their series.
 * Running labs depend on the result: it must never change.
 */
export function addressFor(name: string, cidr: string): string {
  const { first, last } = bounds(cidr);
  const [, stem, number] = /^(.*?)(\d{0,6})$/.exec(name) ?? [];
  const start = stem === "node" ? 158 : 2 + parseInt(digest(stem, 6), 16);
  const offset = CLASSIC_OFFSETS.get(name) ?? start + Number(number);
  return toAddress(first + 2 + ((offset - 2) % Math.min(last - first - 2, 253)));
}

/** Locally administered, and unique wherever the address is. */
export function macFor(address: string): string {
  return [0x52, 0x54, ...ipaddr.IPv4.parse(address).toByteArray()]
    .map((byte) => byte.toString(16).padStart(2, "0"))
    .join(":");
}
