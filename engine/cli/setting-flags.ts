import {
  parseSetting,
  settingText,
  type CampaignInfo,
  type SettingField,
} from "../loading/setting-fields.ts";
import { InputError } from "../system/input-error.ts";
import type { Json } from "../values/inspect.ts";
import { table } from "./terminal.ts";

const MAX_SWEEP = 10_000;
const TARGET = /\.([cm]?[jt]sx?|py)(#|$)|langgraph\.json(#|$)|^last$|^[0-9a-f]{10}$/;

/** The file or run that a command is about, and the words that are left for its settings. */
export function splitTarget(words: string[], what: string): [target: string, rest: string[]] {
  const isFlag = (word: string | undefined): boolean => word?.startsWith("--") === true;
  const free = words.findIndex(
    (word, i) => !isFlag(word) && !(isFlag(words[i - 1]) && !words[i - 1]?.includes("=")),
  );
  // Else it follows a flag that takes no value, as in `run --no-failure campaign.ts`.
  const likely = words.findLastIndex((word) => !isFlag(word) && TARGET.test(word));
  const index = [free, likely, words.findLastIndex((word) => !isFlag(word))].find((found) => found !== -1);
  if (index === undefined) throw new InputError(`Name ${what}. --help shows how.`);
  return [words[index] ?? "", words.toSpliced(index, 1)];
}

export function splitPair(text: string, flag: string, form: string): [string, string] {
  const equals = text.indexOf("=");
  if (equals < 1) throw new InputError(`${flag} needs ${form}, and got "${text}".`);
  return [text.slice(0, equals), text.slice(equals + 1)];
}

/** Every combination of the values of `--each`, each as the pairs that `--set` would take. */
export function combinations(each: string[]): string[][] {
  const swept = new Set<string>();
  return each.reduce<string[][]>(
    (sofar, text) => {
      const [key, values] = splitPair(text, "--each", "SETTING=A,B");
      if (swept.has(key))
        throw new InputError(`--each names ${key} twice. Give all its values at once: --each ${key}=A,B`);
      swept.add(key);
      const listed = splitValues(values);
      if (sofar.length * listed.length > MAX_SWEEP)
        throw new InputError(
          `A sweep can have ${MAX_SWEEP.toLocaleString("en")} runs. Give --each fewer values.`,
        );
      return sofar.flatMap((pairs) => listed.map((value) => [...pairs, `${key}=${value}`]));
    },
    [[]],
  );
}

/** Lists and objects have commas of their own. */
function splitValues(text: string): string[] {
  try {
    if (/[[{]/.test(text)) return (JSON.parse(`[${text}]`) as Json[]).map(settingText);
  } catch {
    // Then the brackets are only text.
  }
  return text.split(",").map((value) => value.trim());
}

export function readSettings(info: CampaignInfo, words: string[], pairs: string[]): Record<string, Json> {
  const settings = new Map<string, Json>();
  const named = (name: string): SettingField | undefined =>
    info.settings.find(({ key, flag }) => name === flag || name === key);
  const left = [...words];
  for (let word = left.shift(); word !== undefined; word = left.shift()) {
    const [, name, attached] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === undefined)
      throw new InputError(`"${word}" is not a flag. A setting is given as --name VALUE.`);
    const field = named(name);
    const negated = named(name.replace(/^no-/, ""));
    if (!field && negated?.type === "boolean" && attached === undefined) {
      settings.set(negated.key, false);
    } else if (!field) {
      throw unknownSetting(info, `--${name}`);
    } else {
      const follows =
        field.type === "boolean"
          ? /^(true|false)$/i.test(left[0] ?? "")
          : !(left[0] ?? "--").startsWith("--");
      const text = attached ?? (follows ? left.shift() : field.type === "boolean" ? "true" : undefined);
      if (text === undefined) throw new InputError(`--${name} needs a value.`);
      settings.set(field.key, parseSetting(field, text));
    }
  }
  for (const pair of pairs) {
    const [name, text] = splitPair(pair, "--set", "KEY=VALUE");
    const field = named(name);
    if (!field) throw unknownSetting(info, `"${name}"`);
    settings.set(field.key, parseSetting(field, text));
  }
  return Object.fromEntries(settings);
}

export function settingsHelp({ name, settings }: CampaignInfo): string {
  if (settings.length === 0) return `The campaign "${name}" has no settings.`;
  const rows = settings.map((field) => {
    const note =
      field.default === undefined
        ? field.required
          ? "(required)"
          : ""
        : `(default: ${settingText(field.default)})`;
    const value = field.type === "choice" ? field.choices.map(settingText).join("|") : field.type;
    return [
      `  ${flagOf(field)}${field.type === "boolean" ? "" : ` <${value}>`}`,
      `${field.description ?? ""} ${note}`.trim(),
    ];
  });
  return `Settings of "${name}":\n${table(rows)}`;
}

function flagOf({ flag, type, default: preset }: SettingField): string {
  return type === "boolean" && preset === true ? `--no-${flag}` : `--${flag}`;
}

function unknownSetting({ name, settings }: CampaignInfo, given: string): InputError {
  const known =
    settings.length > 0 ? `Its settings are ${settings.map(flagOf).join(", ")}.` : "It has no settings.";
  return new InputError(
    `${given} is neither an option of this command nor a setting of the campaign "${name}". ${known}`,
  );
}
