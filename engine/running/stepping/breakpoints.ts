import { messageOf } from "../../flow/errors.ts";
import { InputError } from "../../system/input-error.ts";
import type { Breakpoint } from "../../store/journal/control-records.ts";
import { decode } from "../../values/decode.ts";
import type { GraphState } from "../../graphs/driver.ts";

/** A condition is an expression in the campaign's language. It is the user's own code in the user's own run. */
export interface Conditions {
  /** Throws if it is no expression. */
  check(condition: string): unknown;
  holds(condition: string, state: GraphState, dir: string): unknown;
}

function compile(condition: string): (state: object) => unknown {
  // oxlint-disable-next-line typescript/no-implied-eval
  return new Function("state", `with (state) return (${condition}\n);`) as (state: object) => unknown;
}

export const JAVASCRIPT: Conditions = {
  check: compile,
  holds: (condition, state, dir) => compile(condition)(decode(state, { dir }) as object),
};

export async function checkBreakpoints(breakpoints: Breakpoint[], conditions: Conditions): Promise<void> {
  for (const { node, condition } of breakpoints) {
    try {
      if (condition?.trim()) await conditions.check(condition);
    } catch (error) {
      throw new InputError(
        `The condition on ${node} is no expression (${messageOf(error)}). Write one such as: uncertainty < 0.5`,
      );
    }
  }
}

/** Says which breakpoint holds, if one does. A condition that throws holds too, or a typo would pass unseen. */
export async function breakpointHit(
  breakpoints: Breakpoint[],
  nodes: string[],
  holds: (condition: string) => unknown,
): Promise<string | undefined> {
  for (const { node, condition } of breakpoints) {
    if (!nodes.includes(node)) continue;
    if (!condition?.trim()) return node;
    try {
      if (await holds(condition)) return `${node}, where ${condition}`;
    } catch (error) {
      return `${node}, whose condition failed: ${messageOf(error)}`;
    }
  }
  return undefined;
}
