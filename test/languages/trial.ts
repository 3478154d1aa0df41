import fs from "node:fs";
import { openRun } from "flowscope";
import { describe } from "vitest";
import { sendCommand, type RunCommand } from "../../engine/store/runs/mailbox.ts";
import { describeWithPython, testPython } from "../python/interpreter.ts";
import { until, workspace } from "../workspace.ts";

export type Language = "ts" | "py";

const PROGRAMS = new URL("programs/", import.meta.url);

/** One of `programs` in a workspace of its own. `flags` are empty files, by which a test steers it. */
export function trial(language: Language, program: string, ...flags: string[]) {
  const file = `${program}.${language}`;
  const space = workspace(Object.fromEntries(flags.map((flag) => [flag, ""])));
  for (const name of fs.readdirSync(PROGRAMS))
    if (name.startsWith(program) && name.endsWith(language))
      fs.copyFileSync(new URL(name, PROGRAMS), space.path(name));
  const words = ["run", file, ...(language === "py" ? ["--python", testPython] : [])];
  const records = (id: string, type: string) => space.journal(id).filter(({ t }) => t === type);
  return {
    space,
    file,
    records,
    run: (...more: string[]) => space.json(...words, ...more),
    start: (...more: string[]) => space.start([...words, ...more]),
    open: (id: string) => openRun(id, { workspace: space.dir }),
    send: (id: string, command: RunCommand) => sendCommand(space.runDir(id), command),
    /** The run's nth pause, from 1. */
    pause: (id: string, nth: number) => until(() => records(id, "pause")[nth - 1]),
  };
}

export type Trial = (program: string, ...flags: string[]) => ReturnType<typeof trial>;

/** The same scenarios, with the same expectations, so that the languages cannot drift apart. */
export function inBothLanguages(
  name: string,
  scenarios: (trial: Trial, language: Language) => void,
  { typescript = true } = {},
) {
  if (typescript)
    describe(`${name}, in TypeScript`, () => scenarios((...args) => trial("ts", ...args), "ts"));
  describeWithPython(`${name}, in Python`, () => scenarios((...args) => trial("py", ...args), "py"));
}
