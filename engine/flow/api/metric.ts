import { inspect } from "node:util";
import { encode } from "../../values/encode.ts";
import { requireContext } from "../async-context.ts";

/** Adds a point to the curve `name`. By default its step is the next one. */
export function metric(name: string, value: number, { step }: { step?: number } = {}): void {
  if (typeof name !== "string" || name === "") throw new TypeError("A metric needs a name.");
  if (typeof value !== "number") {
    throw new TypeError(`Metric "${name}" needs a number, and got ${inspect(value)}. Use NaN for no value.`);
  }
  if (step !== undefined && !Number.isFinite(step)) {
    throw new TypeError(`The step of metric "${name}" must be a finite number, and is ${inspect(step)}.`);
  }
  requireContext("metric()").scope.metric(name, encode(value), step);
}
