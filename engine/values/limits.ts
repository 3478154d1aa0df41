/** The most that one value may hold: a call's arguments together, a result, or a state. */
export const VALUE_LIMITS = {
  depth: 500,
  /** Items of arrays, sets and maps, and fields of objects. */
  elements: 10_000_000,
  /** Escaped as JSON, this many still fit the longest string that V8 can make. */
  characters: 80_000_000,
  bytes: 2 ** 30,
} as const;

export type Measure = "elements" | "characters" | "bytes";

const TO_FILE = "Write it to a file, and pass file(path).";

/** What a value is when it is past a limit, and what to do about it. */
export const EXCESS: Record<Measure, [what: string, fix: string]> = {
  elements: ["past a value's limit of 10 million elements", "Use a typed array, or a file(path)."],
  characters: ["past a value's limit of 80 million characters", TO_FILE],
  bytes: ["past a value's limit of 1 GiB of binary data", TO_FILE],
};
