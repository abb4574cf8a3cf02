/** A whole number that JavaScript would round, such as a long numeric password, is kept as its digits. */
export function wholeNumber(value: bigint): number | string {
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}
