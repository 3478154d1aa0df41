import type { Json, SettingField } from "../../../engine/host/protocol.ts";

const VERSION_SETTING = "integration";

/** What the user has typed, by setting. */
export type Edits = Record<string, string>;

/** As the host reads it back. */
export function asTyped(value: Json | undefined): string {
  if (value === undefined) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** A blank field and one at its default are left out, so that the schema has the last word. */
export function changedSettings(fields: SettingField[], edits: Edits): Edits {
  return Object.fromEntries(
    fields.flatMap(({ key, default: initial }) => {
      const text = edits[key] ?? "";
      return text === "" || text === asTyped(initial) ? [] : [[key, text]];
    }),
  );
}

/** The settings of the two runs that "Run both" starts; null for a campaign that has no two versions. */
export function bothVersions(fields: SettingField[], settings: Edits): Edits[] | null {
  const choices = fields.find(({ key }) => key === VERSION_SETTING)?.choices;
  if (choices?.length !== 2) return null;
  return choices.map((choice) => ({ ...settings, [VERSION_SETTING]: asTyped(choice) }));
}
