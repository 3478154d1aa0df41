// As much of JSON Schema as settings need: zod, pydantic and dataclasses are all read through it.
import type { Json } from "../values/inspect.ts";
import type { PathPart } from "../values/path.ts";

export interface JsonSchema {
  type?: string | string[];
  enum?: Json[];
  const?: Json;
  anyOf?: JsonSchema[];
  oneOf?: JsonSchema[];
  default?: Json;
  description?: string;
  properties?: Record<string, JsonSchema>;
  additionalProperties?: JsonSchema | boolean;
  required?: string[];
  items?: JsonSchema;
  prefixItems?: JsonSchema[];
  $ref?: string;
  $defs?: Record<string, JsonSchema> | undefined;
}

export interface UnknownKey {
  path: PathPart[];
  known: string[];
}

export function isRecord(value: Json | undefined): value is Record<string, Json> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** With the definition that it refers to written out. */
export function resolved(schema: JsonSchema, $defs: JsonSchema["$defs"]): JsonSchema {
  const { $ref, ...own } = schema;
  const definition = $ref?.startsWith("#/$defs/") ? $defs?.[$ref.slice("#/$defs/".length)] : undefined;
  return definition ? { ...definition, ...own } : schema;
}

/** The keys of an object that takes no others. zod and pydantic drop any other without a word. */
export function fixedKeys({ properties = {}, additionalProperties }: JsonSchema): string[] | undefined {
  const keys = Object.keys(properties);
  return keys.length > 0 && !additionalProperties ? keys : undefined;
}

/** The keys, at any depth, for which the schema has no place. It does not look into instances of classes. */
export function unknownKeys(value: unknown, given: JsonSchema, $defs = given.$defs): UnknownKey[] {
  const isArray = Array.isArray(value);
  if (!isArray && !(value instanceof Object && Object.getPrototypeOf(value) === Object.prototype)) return [];
  const schema = resolved(given, $defs);
  const type = isArray ? "array" : "object";
  const options = (schema.anyOf ?? schema.oneOf)?.map((option) => resolved(option, $defs));
  if (options) {
    const fitting = options.filter((option) => [option.type ?? type].flat().includes(type));
    const found = fitting.map((option) => unknownKeys(value, option, $defs));
    return found.sort((a, b) => a.length - b.length)[0] ?? [];
  }
  const known = isArray ? undefined : fixedKeys(schema);
  const entries: [PathPart, unknown][] = isArray ? [...value.entries()] : Object.entries(value);
  return entries.flatMap(([key, child]) => {
    if (known?.includes(String(key)) === false) return { path: [key], known };
    const inner =
      typeof key === "number"
        ? (schema.prefixItems?.[key] ?? schema.items)
        : (schema.properties?.[key] ?? schema.additionalProperties);
    const found = typeof inner === "object" ? unknownKeys(child, inner, $defs) : [];
    return found.map((one) => ({ ...one, path: [key, ...one.path] }));
  });
}
