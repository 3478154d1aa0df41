import { InputError } from "../system/input-error.ts";
import type { Json } from "../values/inspect.ts";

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
}

export interface CampaignInfo {
  name: string;
  /** From the workspace. */
  file: string;
  settings: SettingField[];
}

export interface JsonSchema {
  type?: string | string[];
  enum?: Json[];
  const?: Json;
  anyOf?: JsonSchema[];
  default?: Json;
  description?: string;
  properties?: Record<string, JsonSchema>;
  required?: string[];
}

export function fieldsOf({ properties = {}, required = [] }: JsonSchema): SettingField[] {
  return Object.entries(properties).map(([key, schema]) => {
    const options = schema.anyOf ?? [schema];
    const listed = options.map(
      (option) => option.enum ?? (option.const === undefined ? null : [option.const]),
    );
    const choices = listed.includes(null) ? [] : listed.flatMap((values) => values ?? []);
    const [type, ...others] = options
      .flatMap(
        (option) =>
          option.type ??
          (Object.keys(option).some((key) => /^(\$ref|oneOf|allOf)$/.test(key)) ? "json" : "any"),
      )
      .filter((name) => name !== "null");
    const simple = (["boolean", "integer", "number", "string", "any"] as const).find((name) => name === type);
    const mixed = [type, ...others].includes("string") ? "any" : "json";
    return {
      key,
      flag: key
        .replace(/([a-z\d])([A-Z])/g, "$1-$2")
        .replaceAll("_", "-")
        .toLowerCase(),
      type: choices.length > 0 ? "choice" : others.length > 0 ? mixed : (simple ?? "json"),
      choices,
      default: schema.default,
      required: required.includes(key),
      description: schema.description ?? null,
    };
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
      return Number(text);
    case "json":
    case "any":
      try {
        return JSON.parse(text) as Json;
      } catch {
        if (field.type === "any" && !/^\s*[[{]/.test(text)) return text;
        throw wrong('JSON, such as [1, 2] or "text"');
      }
  }
}

/** The inverse of `parseSetting`. */
export function settingText(value: Json): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
