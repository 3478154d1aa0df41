// Settings are flags too, and a campaign may have had one of these names first. It then keeps it.
import type { Command } from "commander";
import type { SettingField } from "../loading/setting-fields.ts";
import { checkLabels } from "../store/runs/labels-file.ts";
import { InputError } from "../system/input-error.ts";

/** Flags that came after the first release. Each has its value's form, if it takes one, and also answers to `--flowscope-NAME`. */
const LATER_FLAGS = {
  "on-change": ["<stop|keep|rerun>", "what to do when recorded work no longer fits"],
  rerun: ["<uid>", "discard this result, and run it and what follows from it again"],
  python: ["<path>", "the interpreter for Python code, or its environment's folder"],
  "no-cache": ["", "take no result from the cache between runs"],
  limit: [
    "<name=n>",
    "pause the run at this many tokens, cost (US$), core-hours or tasks; none lifts a limit",
  ],
  notify: ["<url>", "post a question, a limit, a failure and the ending to this webhook"],
  name: ["<text>", "a name for the run"],
  tag: ["<text>", "add a tag to the run, or several with commas"],
  parallel: [
    "<n>",
    "the most runs of --each that go at once (default: 16; all with --detach, --paused or Slurm)",
  ],
} as const;

export type LaterFlag = keyof typeof LATER_FLAGS;
export type LaterValues = Partial<Record<LaterFlag, string[]>>;

export const START_FLAGS: LaterFlag[] = ["python", "no-cache", "limit", "notify", "name", "tag"];
export const RUN_FLAGS: LaterFlag[] = [...START_FLAGS, "parallel"];
export const RESUME_FLAGS: LaterFlag[] = ["on-change", "rerun", ...START_FLAGS];

/** They are shown as options, but pass through with the settings: only the loaded campaign can tell the two apart. */
export function withLaterFlags(command: Command, shared: LaterFlag[]): Command {
  const names = command.name() === "run" ? RUN_FLAGS : shared;
  const shown = names.map((name) =>
    command.createOption(`--${name} ${LATER_FLAGS[name][0]}`.trim(), LATER_FLAGS[name][1]),
  );
  const owned = names.map((name) => name.replace(/^no-/, ""));
  const standard = command.createHelp();
  return command
    .configureHelp({ visibleOptions: (one) => standard.visibleOptions(one).toSpliced(-1, 0, ...shown) })
    .addHelpText(
      "after",
      `\nA setting named ${owned.slice(0, -1).join(", ")} or ${owned.at(-1)} keeps its flag. The option is then --flowscope-NAME.`,
    );
}

type Setting = Pick<SettingField, "key" | "flag"> & { type?: SettingField["type"] };

function hasFlag({ key, flag, type }: Setting, typed: string | undefined): boolean {
  return [key, flag].some((name) => typed === name || (type === "boolean" && typed === `no-${name}`));
}

/** The values of each flag, and the words that are left for the settings. */
export function takeLaterFlags(
  words: string[],
  names: LaterFlag[],
  { settings }: { settings: Setting[] },
): [values: LaterValues, rest: string[]] {
  const values: LaterValues = {};
  const rest: string[] = [];
  const left = [...words];
  for (let word = left.shift(); word !== undefined; word = left.shift()) {
    const [, typed, attached] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    const name = names.find((one) => typed === one || typed === `flowscope-${one}`);
    if (!name || settings.some((setting) => hasFlag(setting, typed))) {
      rest.push(word);
      continue;
    }
    const [form] = LATER_FLAGS[name];
    if (form === "" && attached !== undefined) throw new InputError(`--${typed} takes no value.`);
    const value = form === "" ? "" : (attached ?? left.shift());
    if (value === undefined || value.startsWith("--"))
      throw new InputError(`--${typed} needs a value: --${typed} ${form}`);
    values[name] = [...(values[name] ?? []), value];
  }
  // Now, since the labels are written only once the run has begun.
  checkLabels(labelsIn(values));
  return [values, rest];
}

export function labelsIn({ name, tag = [] }: LaterValues): { name?: string; tags: string[] } {
  return { ...(name && { name: name.at(-1) ?? "" }), tags: tag.flatMap((typed) => typed.split(",")) };
}
