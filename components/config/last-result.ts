import { isDeepStrictEqual } from "node:util";

/** A cache with room for one result. It calls `compute` only when the inputs differ from those of the last call. */
export function lastResultCache<Result>(): (inputs: unknown, compute: () => Result) => Result {
  let last: { inputs: unknown; result: Result } | undefined;
  return (inputs, compute) => {
    if (!last || !isDeepStrictEqual(last.inputs, inputs)) last = { inputs: structuredClone(inputs), result: compute() };
    return last.result;
  };
}
