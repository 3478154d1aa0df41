import type { Json, SettingField } from "../../../engine/host/protocol.ts";

const VERSION_SETTING = "integration";

/** What the user has typed, by setting. */
export type Edits = Record<string, string>;

/** As the host reads it back. */
export function asTyped(value: Json | undefined): string {
  if (value === undefined) return "";
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** One for each part of a nested setting. */
export function formFields(settings: SettingField[]): SettingField[] {
  return settings.flatMap((field) => field.parts ?? field);
}

/** Empty for a field that takes any text. */
export function choicesOf({ type, choices }: SettingField): string[] {
  return (type === "boolean" ? [true, false] : choices).map(asTyped);
}

/** Whether the file has since taken this choice away. */
export function isRemoved(field: SettingField, text: string): boolean {
  const choices = choicesOf(field);
  return text !== "" && choices.length > 0 && !choices.includes(text);
}

/** A field that is blank or at its default is left out, and so is a choice that has been removed. */
export function changedSettings(fields: SettingField[], edits: Edits): Edits {
  return Object.fromEntries(
    fields.flatMap((field) => {
      const text = edits[field.key] ?? "";
      return text === "" || text === asTyped(field.default) || isRemoved(field, text)
        ? []
        : [[field.key, text]];
    }),
  );
}

export function shownDefaults(fields: SettingField[]): Edits {
  return Object.fromEntries(fields.map((field) => [field.key, asTyped(field.default)]));
}

/** The settings of the two runs that "Run both" starts; null for a campaign that has no two versions. */
export function bothVersions(fields: SettingField[], settings: Edits): Edits[] | null {
  const choices = fields.find(({ key }) => key === VERSION_SETTING)?.choices;
  if (choices?.length !== 2) return null;
  return choices.map((choice) => ({ ...settings, [VERSION_SETTING]: asTyped(choice) }));
}

export function labelOf({ flag }: SettingField): string {
  return flag.replaceAll("-", " ").replaceAll(".", " › ");
}
