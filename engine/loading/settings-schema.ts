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

/** The first key, at any depth, for which the schema has no place. */
export function unknownKey(value: Json, given: JsonSchema, $defs = given.$defs): UnknownKey | undefined {
  if (typeof value !== "object" || value === null) return undefined;
  const schema = resolved(given, $defs);
  const type = Array.isArray(value) ? "array" : "object";
  const options = (schema.anyOf ?? schema.oneOf)?.map((option) => resolved(option, $defs));
  if (options) {
    const fitting = options.filter((option) => [option.type ?? type].flat().includes(type));
    const found = fitting.map((option) => unknownKey(value, option, $defs));
    // The one that comes nearest has the most of the value's keys.
    const missed = (one?: UnknownKey): number =>
      one?.path.length === 1 ? Object.keys(value).filter((key) => !one.known.includes(key)).length : 0;
    return found.includes(undefined) ? undefined : found.sort((a, b) => missed(a) - missed(b))[0];
  }
  const known = Array.isArray(value) ? undefined : fixedKeys(schema);
  for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    if (known?.includes(String(key)) === false) return { path: [key], known };
    const inner =
      typeof key === "number"
        ? (schema.prefixItems?.[key] ?? schema.items)
        : (schema.properties?.[key] ?? schema.additionalProperties);
    const found = typeof inner === "object" ? unknownKey(child, inner, $defs) : undefined;
    if (found) return { ...found, path: [key, ...found.path] };
  }
  return undefined;
}
