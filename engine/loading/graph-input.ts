import { InputError } from "../system/input-error.ts";
import type { Json } from "../values/inspect.ts";
import type { CampaignInfo } from "./setting-fields.ts";

/** A graph's settings are the keys of its input. One whose input has no keys, an `entrypoint`, has this one. */
export const WHOLE_INPUT = "whole_input";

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
