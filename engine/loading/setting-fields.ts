import { InputError } from "../system/input-error.ts";
import type { Json } from "../values/inspect.ts";
import { formatPath } from "../values/path.ts";
import { fixedKeys, isRecord, resolved, unknownKeys, type JsonSchema } from "./settings-schema.ts";

/** One setting, as the command line's flags and the window's form both show it. */
export interface SettingField {
  key: string;
  /** `batch-size` for `batchSize` and for `batch_size`. */
  flag: string;
  /** `json` is anything that has no simpler way to be typed. `any` has no declared type: it is JSON, or else text. */
  type: "boolean" | "integer" | "number" | "string" | "choice" | "json" | "any";
  choices: Json[];
  /** Absent when the schema has none. */
  default?: Json | undefined;
  required: boolean;
  description: string | null;
  /** For one that is typed as JSON. */
  schema?: JsonSchema;
  /** For an object with fixed keys: what it holds, at any depth. The form has a field for each. */
  parts?: SettingPart[];
}

/** Its key is its path with dots, such as `optimizer.rate`. */
export interface SettingPart extends SettingField {
  path: string[];
}

export interface CampaignInfo {
  name: string;
  /** From the workspace. */
  file: string;
  settings: SettingField[];
  /** The user's files that were loaded for it. */
  sources?: string[];
}

export type { JsonSchema };

/** Deeper objects are typed as JSON. */
const MAX_DEPTH = 4;

export function fieldsOf({ properties = {}, required = [], $defs }: JsonSchema): SettingField[] {
  return Object.entries(properties).map(([key, given]) => {
    const schema = { ...resolved(given, $defs), $defs };
    const field = fieldOf(key, schema, required.includes(key));
    // The parts of an object that is not set would show defaults that no run gets.
    const parts = field.required || field.default !== undefined ? partsOf(schema, [key]) : undefined;
    return parts ? { ...field, parts } : field;
  });
}

function fieldOf(key: string, schema: JsonSchema, required: boolean): SettingField {
  const options = (schema.anyOf ?? [schema]).map((option) => resolved(option, schema.$defs));
  const listed = options.map((option) => option.enum ?? (option.const === undefined ? null : [option.const]));
  const choices = listed.includes(null) ? [] : listed.flatMap((values) => values ?? []);
  const [first, ...others] = options
    .flatMap(
      (option) =>
        option.type ??
        (Object.keys(option).some((name) => /^(\$ref|oneOf|allOf)$/.test(name)) ? "json" : "any"),
    )
    .filter((name) => name !== "null");
  const simple = (["boolean", "integer", "number", "string", "any"] as const).find((name) => name === first);
  const mixed = [first, ...others].includes("string") ? "any" : "json";
  const type = choices.length > 0 ? "choice" : others.length > 0 ? mixed : (simple ?? "json");
  return {
    key,
    flag: key
      .replace(/([a-z\d])([A-Z])/g, "$1-$2")
      .replaceAll("_", "-")
      .toLowerCase(),
    type,
    choices,
    default: schema.default,
    required,
    description: schema.description ?? null,
    ...((type === "json" || type === "any") && { schema }),
  };
}

/** Undefined unless it is an object with fixed keys. Its own default outweighs those of its parts. */
function partsOf(schema: JsonSchema, path: string[]): SettingPart[] | undefined {
  const { properties = {}, required = [], default: preset = {}, $defs } = schema;
  const keys = fixedKeys(schema);
  if (!keys || path.length > MAX_DEPTH || !isRecord(preset)) return undefined;
  if (Object.keys(preset).some((key) => !keys.includes(key))) return undefined;
  return Object.entries(properties).flatMap(([key, given]) => {
    const own = resolved(given, $defs);
    const value = Object.hasOwn(preset, key) ? preset[key] : own.default;
    const inner = { ...own, $defs, ...(value !== undefined && { default: value }) };
    const needed = required.includes(key);
    const within = [...path, key];
    const deeper = needed || value !== undefined ? partsOf(inner, within) : undefined;
    if (deeper) return deeper;
    const field = fieldOf(within.join("."), inner, needed && value === undefined);
    return { ...field, path: within, default: value ?? undefined };
  });
}

/** Turns what a user typed into the field's type. Whether the value is allowed is for the schema to say. */
export function parseSetting(field: SettingField, text: string): Json {
  const wrong = (wanted: string): InputError =>
    new InputError(`The setting ${field.key} (--${field.flag}) needs ${wanted}, and got "${text}".`);
  switch (field.type) {
    case "string":
      return text;
    case "choice": {
      const choice = field.choices.find((option) => settingText(option) === text.trim());
      if (choice === undefined) throw wrong(`one of ${field.choices.map(settingText).join(", ")}`);
      return choice;
    }
    case "boolean":
      if (!/^(true|false)$/i.test(text.trim())) throw wrong("true or false");
      return /true/i.test(text);
    case "integer":
    case "number":
      if (text.trim() === "null") return null;
      if (text.trim() === "" || !Number.isFinite(Number(text))) throw wrong("a number, such as 12 or 0.5");
      if (field.type === "integer" && losesDigits(text))
        throw wrong(`a whole number within ±${Number.MAX_SAFE_INTEGER}, beyond which digits would be lost`);
      return Number(text);
    case "json":
    case "any": {
      let value: Json;
      try {
        value = JSON.parse(text) as Json;
      } catch {
        if (field.type === "any" && !/^\s*[[{]/.test(text)) return text;
        throw wrong('JSON, such as [1, 2] or "text"');
      }
      const [unknown] = unknownKeys(value, field.schema ?? {});
      if (!unknown) return value;
      throw new InputError(
        `There is no setting ${formatPath(field.key, unknown.path)}. The keys there are: ${unknown.known.join(", ")}.`,
      );
    }
  }
}

/** A large round number, such as 1e18 for "no limit", is written out again as it was meant. */
function losesDigits(text: string): boolean {
  const digitsOf = (number: string): string =>
    number
      .replace(/e.*/i, "")
      .replaceAll(/\D/g, "")
      .replaceAll(/^0+|0+$/g, "");
  return (
    Math.abs(Number(text)) > Number.MAX_SAFE_INTEGER && digitsOf(text) !== digitsOf(String(Number(text)))
  );
}

/** The inverse of `parseSetting`. */
export function settingText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
