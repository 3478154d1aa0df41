// zod and pydantic drop a nested key that they do not know. A flag with one is refused, but programs and `--input`
// could always pass one, so there it is only named.
import { formatPath } from "../values/path.ts";
import type { SettingField } from "./setting-fields.ts";
import { unknownKeys } from "./settings-schema.ts";

const MAX_WARNINGS = 5;

export function strayKeyWarnings(fields: SettingField[], given: Record<string, unknown>): string[] {
  const strays = fields.flatMap(({ key, schema }) =>
    schema ? unknownKeys(given[key], schema).map((stray) => ({ key, ...stray })) : [],
  );
  const warnings = strays.slice(0, MAX_WARNINGS).map(({ key, path, known }) => {
    const meant = formatPath(key, path.with(-1, nearest(String(path.at(-1)), known)));
    return `Warning: there is no setting ${formatPath(key, path)}, so its value may be ignored. The nearest is ${meant}.`;
  });
  const more = strays.length - warnings.length;
  return more > 0 ? [...warnings, `… and ${more} more such keys.`] : warnings;
}

/** By the share of their pairs of letters that two names have in common. */
function nearest(typed: string, names: string[]): string {
  const own = letterPairs(typed);
  const likeness = (name: string): number => {
    const pairs = letterPairs(name);
    return pairs.filter((pair) => own.includes(pair)).length / (pairs.length + own.length);
  };
  return names.reduce((best, name) => (likeness(name) > likeness(best) ? name : best));
}

function letterPairs(name: string): string[] {
  const padded = ` ${name.toLowerCase().replaceAll(/[-_]/g, "")} `;
  return Array.from({ length: padded.length - 1 }, (_, at) => padded.slice(at, at + 2));
}
