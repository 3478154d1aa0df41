import type { Json, StateField } from "../../engine/host/protocol.ts";

/** Where `textWillDo`, plain words need no quotes. What starts like JSON must still be JSON. */
export function parseTyped(typed: string, subject: string, textWillDo: boolean): Json {
  try {
    return JSON.parse(typed, (_key, value: unknown) => {
      // 1e999 would travel as null.
      if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError("a number is too large");
      return value;
    }) as Json;
  } catch (error) {
    if (textWillDo && /^\s*[^\s"“”'[{]/.test(typed)) return typed.trim();
    throw new Error(
      `${subject} is not JSON (${(error as Error).message}). Write it as 0.5, true, "text", [1, 2] or {"x": 2}.`,
    );
  }
}

/** Leaves out what is as it was, so that a value that JSON cannot hold is not touched. */
export function stateChanges(fields: StateField[], typed: Record<string, string>): Record<string, Json> {
  return Object.fromEntries(
    fields.flatMap(({ key, json, exact }) => {
      const text = Object.hasOwn(typed, key) ? typed[key] : undefined;
      if (text === undefined || text.trim() === (json ?? "")) return [];
      return [[key, parseTyped(text, `The value of ${key}`, exact && json?.startsWith('"') === true)]];
    }),
  );
}
