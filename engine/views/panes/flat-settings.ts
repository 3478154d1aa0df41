import type { Json } from "../../values/inspect.ts";

export type SettingValue = string | number | boolean | null;

/** A nested setting is under its path, such as `optimizer.rate`. A list is its JSON. */
export type Settings = Record<string, SettingValue>;

/** A record with more keys is data, and would bury the other columns. */
const MAX_KEYS = 50;

export function flatSettings(settings: Json): Settings {
  const leaves = (record: Record<string, Json>, prefix: string): [string, SettingValue][] =>
    Object.entries(record).flatMap(([key, value]): [string, SettingValue][] => {
      const path = prefix + (key.includes(".") ? `[${key}]` : key);
      if (typeof value !== "object" || value === null) return [[path, value]];
      const size = Object.keys(value).length;
      return Array.isArray(value) || size === 0 || size > MAX_KEYS
        ? [[path, JSON.stringify(value)]]
        : leaves(value, `${path}.`);
    });
  const isRecord = typeof settings === "object" && settings !== null && !Array.isArray(settings);
  return isRecord ? Object.fromEntries(leaves(settings, "")) : {};
}

/** Names are the user's, and may be `constructor`. */
export function own<T>(record: Record<string, T>, key: string): T | undefined {
  return Object.hasOwn(record, key) ? record[key] : undefined;
}

export function rootOf(key: string): string {
  return key.split(".", 1).join();
}

/** Undefined if the run has no such setting. A nested one that lacks only this part gives null. */
export function settingAt(settings: Settings, key: string): SettingValue | undefined {
  if (Object.hasOwn(settings, key)) return settings[key];
  return Object.keys(settings).some((other) => rootOf(other) === rootOf(key)) ? null : undefined;
}

/** What these runs of one campaign compare: all that varies, but for seeds and what only some of them have. */
export function comparedKeys(all: Settings[]): string[] {
  return varyingKeys(all).filter(
    (key) => !isSeed(key) && all.every((settings) => settingAt(settings, key) !== undefined),
  );
}

export function keysOf(records: object[]): string[] {
  return [...new Set(records.flatMap((record) => Object.keys(record)))];
}

export function varyingKeys(all: Settings[]): string[] {
  return keysOf(all).filter((key) => new Set(all.map((settings) => own(settings, key))).size > 1);
}

/** Those of `names` that `typed` means: itself, or else any that it spells, as `--batch-size` does `batchSize`. */
export function namesLike(typed: string, names: string[]): string[] {
  const spelling = (name: string): string => name.replace(/[-_\s]/g, "").toLowerCase();
  return names.includes(typed) ? [typed] : names.filter((name) => spelling(name) === spelling(typed));
}

/** `seed`, `data_seed`, `rngSeed` and `random_state` are. `n_seeds` and `seed_structure` are not. */
export function isSeed(key: string): boolean {
  return /(^|[._-])(seed|random[_-]?state)$/i.test(key.replace(/([a-z\d])([A-Z])/g, "$1_$2"));
}
