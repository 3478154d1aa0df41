import { messageOf } from "../../flow/errors.ts";
import { InputError } from "../../system/input-error.ts";
import type { Breakpoint } from "../../store/journal/control-records.ts";
import { decode } from "../../values/decode.ts";
import type { GraphState } from "../../graphs/driver.ts";

/** A condition is an expression in the campaign's language. It is the user's own code in the user's own run. */
export interface Conditions {
  /** Throws if it is no expression. */
  check(condition: string): unknown;
  holds(condition: string, state: StateBefore): unknown;
}

/** The state that a step starts from. */
export interface StateBefore {
  values: GraphState;
  /** The keys that the graph declares and that have no value yet. A condition sees them as `undefined` or `None`. */
  unset: string[];
  /** The run's folder, for the codec. */
  dir: string;
}

function compile(condition: string): (state: object) => unknown {
  // oxlint-disable-next-line typescript/no-implied-eval
  return new Function("state", `with (state) return (${condition}\n);`) as (state: object) => unknown;
}

export const JAVASCRIPT: Conditions = {
  check: compile,
  holds(condition, { values, unset, dir }) {
    const empty = Object.fromEntries(unset.map((key) => [key, undefined]));
    return compile(condition)({ ...empty, ...(decode(values, { dir }) as object) });
  },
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
  conditions: Conditions,
  state: StateBefore,
): Promise<string | undefined> {
  for (const { node, condition } of breakpoints) {
    if (!nodes.includes(node)) continue;
    if (!condition?.trim()) return node;
    try {
      if (await conditions.holds(condition, state)) return `${node}, where ${condition}`;
    } catch (error) {
      if (lacksValue(condition, state.unset, error)) continue;
      return `${node}, whose condition failed: ${messageOf(error)}`;
    }
  }
  return undefined;
}

/** Whether it may have thrown because a key that it names has no value yet. An unknown name is a typo all the same. */
function lacksValue(condition: string, unset: string[], error: unknown): boolean {
  if (/^(ReferenceError|NameError)$/.test((error as Error | undefined)?.name ?? "")) return false;
  const words = condition.split(/[^\p{ID_Continue}$]+/u);
  return unset.some(
    (key) => words.includes(key) || ['"', "'"].some((mark) => condition.includes(mark + key + mark)),
  );
}
