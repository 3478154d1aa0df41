import { inspect, isDeepStrictEqual } from "node:util";
import { threads } from "../backends/threads.ts";
import type { Backend } from "../flow/backend.ts";
import { InputError } from "../system/input-error.ts";
import { isEncodedObject, isSimple, tagged, type Encoded } from "../values/encoded.ts";
import { formatPath, type PathPart } from "../values/path.ts";
import type { Campaign } from "./campaign.ts";
import { fieldsOf, type JsonSchema, type SettingField } from "./setting-fields.ts";

interface ZodObject {
  toJSONSchema?(options: object): JsonSchema;
  safeParseAsync(
    value: unknown,
  ): Promise<{ data?: unknown; error?: { issues: { path: PathPart[]; message: string }[] } }>;
}

export function settingFields({ settings }: Campaign): SettingField[] {
  if (!settings) return [];
  const schema = (settings as unknown as ZodObject).toJSONSchema?.({ io: "input", unrepresentable: "any" });
  if (schema?.type !== "object")
    throw new TypeError('A campaign\'s settings must be a z.object({ … }) from "zod" 4.');
  return fieldsOf(schema);
}

/** The settings with their defaults, or one error that lists all that is wrong with them. */
export async function checkSettings(campaign: Campaign, given: Record<string, unknown>): Promise<unknown> {
  const fields = settingFields(campaign);
  const unknown = Object.keys(given).find((key) => !fields.some((field) => field.key === key));
  if (unknown !== undefined) {
    const known =
      fields.length > 0 ? `Its settings are ${fields.map(({ key }) => key).join(", ")}.` : "It has none.";
    throw new InputError(`The campaign "${campaign.name}" has no setting "${unknown}". ${known}`);
  }
  if (!campaign.settings) return {};
  const { data, error } = await (campaign.settings as unknown as ZodObject).safeParseAsync(given);
  if (!error) return data;
  const lines = error.issues.map(({ path, message }) => {
    const field = fields.find(({ key }) => key === path[0]);
    if (!field) return `The settings do not fit together: ${message}`;
    const value = given[field.key];
    const name = `The setting ${formatPath("", path)} (--${field.flag})`;
    return value === undefined && (field.required || path.length > 1) && field.default === undefined
      ? `${name} is required.`
      : `${name} cannot be ${inspect(value)}: ${message}`;
  });
  throw new InputError(lines.join("\n"));
}

/**
 * A resume or a fork has the defaults that its run had. A new one, such as a seed from the clock, would make
 * new work of all that is recorded. Settings that a transform makes are left to it.
 */
export function keepDefaults(
  campaign: Campaign,
  settings: unknown,
  given: Record<string, unknown>,
  recorded: Encoded | undefined,
): unknown {
  if (recorded === undefined || !("shape" in Object(campaign.settings))) return settings;
  const kept = { ...(settings as Record<string, unknown>) };
  for (const { key, flag, default: preset } of settingFields(campaign)) {
    if (preset === undefined || key in given) continue;
    const earlier = (recorded as Record<string, Encoded | undefined>)[key];
    kept[key] = keepValue(earlier, kept[key], [key], flag);
  }
  return kept;
}

/** A nested setting keeps the keys that it has today, each with the value that it had. */
function keepValue(earlier: Encoded | undefined, now: unknown, path: string[], flag: string): unknown {
  if (earlier === undefined || isDeepStrictEqual(earlier, now)) return now;
  if (isSimple(earlier)) {
    console.error(
      `The setting ${path.join(".")} stays ${inspect(earlier)}, though its default is now ${inspect(now)}. To change it, give --${flag}.`,
    );
    return earlier;
  }
  const isPlain = now instanceof Object && Object.getPrototypeOf(now) === Object.prototype;
  if (!isPlain || !isEncodedObject(earlier) || tagged(earlier)) return now;
  return Object.fromEntries(
    Object.entries(now).map(([key, value]) => [key, keepValue(earlier[key], value, [...path, key], flag)]),
  );
}

export function checkBackends(declared: Record<string, Backend> | undefined): Record<string, Backend> {
  const entries = Object.entries(declared ?? {});
  for (const [name, backend] of entries) {
    if (typeof backend?.open === "function" && !Array.isArray(declared)) continue;
    throw new TypeError(
      `The backend "${name}" is not one. Write backends as { name: threads({ workers: 2 }) }.`,
    );
  }
  return entries.length > 0 ? Object.fromEntries(entries) : { threads: threads() };
}
