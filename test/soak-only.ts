// For a costly case whose like stays in `npm test`: the same scenario with another seed, version or backend.
// `npm run soak scenarios` runs every test file that imports this one, with those cases.
import { test } from "vitest";

export const IN_SOAK = Boolean(process.env.SOAK_SCENARIOS);

/** Spread it among the cases of a `test.each`. */
export const soakOnly = <T>(...cases: T[]): T[] => (IN_SOAK ? cases : []);

/** Absent from `npm test` and not skipped, since a skip there says that something is missing from the machine. */
export const soakTest = (IN_SOAK ? test : () => {}) as typeof test;
