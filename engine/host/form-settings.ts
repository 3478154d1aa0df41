// Turns a form into a run's settings. The campaign's file may have been edited since the form was drawn, so the
// form is read by the schema of the code that is to run, and what it showed outweighs that code's defaults.
import { isDeepStrictEqual } from "node:util";
import {
  parseSetting,
  settingText,
  type CampaignInfo,
  type SettingField,
} from "../loading/setting-fields.ts";
import { isRecord, resolved } from "../loading/settings-schema.ts";
import { InputError } from "../system/input-error.ts";
import type { Json } from "../values/inspect.ts";
import type { TypedSettings } from "./protocol.ts";

export interface FormSettings {
  settings: Record<string, Json>;
  /** A default is no longer the one that the form showed. */
  outdated: boolean;
}

/** `shown` has the default that each field showed, and "" for none. */
export function formSettings(
  info: CampaignInfo,
  typed: TypedSettings,
  shown: TypedSettings = {},
): FormSettings {
  const fields = info.settings.flatMap((field) => field.parts ?? field);
  const texts = new Map(Object.entries(typed));
  const unknown = [...texts.keys()].find(
    (key) => ![...info.settings, ...fields].some((one) => one.key === key),
  );
  if (unknown !== undefined) throw new InputError(`${info.file} has no setting ${unknown}. Load it again.`);
  const moved = fields.filter(
    ({ key, default: preset }) =>
      !texts.has(key) &&
      Object.hasOwn(shown, key) &&
      shown[key] !== (preset === undefined ? "" : settingText(preset)),
  );
  for (const { key, default: preset = null } of moved) {
    if (shown[key] === "")
      throw new InputError(
        `The form showed ${key} blank, and its default is now ${settingText(preset)}. Look at the form, and run again.`,
      );
    texts.set(key, shown[key] as string);
  }
  const read = (field: SettingField): Json | undefined => {
    const text = texts.get(field.key);
    return text === undefined ? undefined : parseSetting(field, text);
  };
  const entries = info.settings.map((field) => [
    field.key,
    texts.has(field.key) ? read(field) : assembled(field, read),
  ]);
  const settings = Object.fromEntries(
    entries.filter(([, value]) => value !== undefined),
  ) as FormSettings["settings"];
  return { settings, outdated: moved.length > 0 };
}

/** An object of its parts. Undefined where the schema would make the same by itself. */
function assembled(field: SettingField, read: (part: SettingField) => Json | undefined): Json | undefined {
  const { parts, schema = {}, default: preset } = field;
  if (!parts) return undefined;
  const whole: Record<string, Json> = {};
  let needed = preset === undefined;
  for (const part of parts) {
    const path = part.path.slice(1);
    let [holder, inherited, own] = [whole, preset, schema];
    for (const [depth, key] of path.entries()) {
      inherited = isRecord(inherited) ? inherited[key] : undefined;
      own = resolved(own.properties?.[key] ?? {}, schema.$defs);
      if (depth === path.length - 1) break;
      holder[key] ??= {};
      holder = holder[key] as typeof whole;
    }
    const typed = read(part);
    // zod takes an object's default as it stands, and fills in none of its parts.
    needed ||= typed !== undefined || (inherited === undefined && part.default !== undefined);
    // A part's own default is left to the schema, since it may not survive being written out, as a secret does not.
    const standing = part.default ?? inherited;
    const value = typed !== undefined || isDeepStrictEqual(standing, own.default) ? typed : standing;
    if (value !== undefined) holder[path.at(-1) as string] = value;
  }
  return needed ? whole : undefined;
}
