import { InputError } from "../system/input-error.ts";
import type { Json } from "../values/inspect.ts";
import type { CampaignInfo, JsonSchema } from "./setting-fields.ts";

/** A graph's settings are the keys of its input. One whose input has no keys, an `entrypoint`, has this one. */
export const WHOLE_INPUT = "whole_input";

/** Every graph has this setting, unless its input has a key of that name. */
export const RECURSION_LIMIT = "recursion_limit";
export const RECURSION_LIMIT_SCHEMA: JsonSchema = {
  type: "integer",
  description: "The most steps that one turn may take; by default the graph's own limit",
};
const MAX_RECURSION_LIMIT = 1e9;

export function recursionLimitIssues(limit: unknown): { path: string[]; message: string }[] {
  const fits = Number.isInteger(limit) && (limit as number) >= 1 && (limit as number) <= MAX_RECURSION_LIMIT;
  const message = `It must be a whole number from 1 to ${MAX_RECURSION_LIMIT.toLocaleString("en")}.`;
  return fits || limit == null ? [] : [{ path: [RECURSION_LIMIT], message }];
}

/** The settings that `--input` stands for. */
export function inputSettings(
  { name, settings }: CampaignInfo,
  input: Json | undefined,
): Record<string, Json> {
  if (input === undefined) return {};
  if (settings[0]?.key === WHOLE_INPUT) return { [WHOLE_INPUT]: input };
  if (typeof input === "object" && input !== null && !Array.isArray(input)) return input;
  const keys = settings.map(({ key }) => key).join(", ");
  throw new InputError(`--input must be a JSON object. The keys that "${name}" takes are: ${keys}.`);
}
