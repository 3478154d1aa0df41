import { messageOf } from "../../flow/errors.ts";
import { InputError } from "../../system/input-error.ts";
import type { Breakpoint } from "../../store/journal/control-records.ts";

/** The condition is the user's own code in the user's own run, as the campaign is. */
function compile(condition: string): (state: object) => unknown {
  // oxlint-disable-next-line typescript/no-implied-eval
  return new Function("state", `with (state) return (${condition}\n);`) as (state: object) => unknown;
}

export function checkBreakpoints(breakpoints: Breakpoint[]): void {
  for (const { node, condition } of breakpoints) {
    try {
      if (condition?.trim()) compile(condition);
    } catch (error) {
      throw new InputError(
        `The condition on ${node} is no expression (${messageOf(error)}). Write one such as: uncertainty < 0.5`,
      );
    }
  }
}

/** Says which breakpoint holds, if one does. A condition that throws holds too, or a typo would pass unseen. */
export function breakpointHit(
  breakpoints: Breakpoint[],
  nodes: string[],
  state: () => object,
): string | undefined {
  for (const { node, condition } of breakpoints) {
    if (!nodes.includes(node)) continue;
    if (!condition?.trim()) return node;
    try {
      if (compile(condition)(state())) return `${node}, where ${condition}`;
    } catch (error) {
      return `${node}, whose condition failed: ${messageOf(error)}`;
    }
  }
  return undefined;
}
