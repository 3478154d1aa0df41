import fs from "node:fs";
import { testPython } from "../python/interpreter.ts";
import { workspace } from "../workspace.ts";
import type { Language } from "./trial.ts";

/** A workspace with the campaign of `programs/cached`, and the files that a test edits. */
export function cachedLab(language: Language) {
  const space = workspace({ "script.sh": 'cat in.txt "$1"', "template.txt": "A " });
  const define = (file: string, name: string, value: string) =>
    space.write(`${file}.${language}`, `${language === "ts" ? "export const " : ""}${name} = "${value}"\n`);
  for (const file of ["campaign", "physics", "plugins"].map((name) => `${name}.${language}`))
    fs.copyFileSync(new URL(`programs/cached/${file}`, import.meta.url), space.path(file));
  define("units", "UNIT", "eV");
  define("lazy", "WORD", "one");
  const words = ["run", `campaign.${language}`, ...(language === "py" ? ["--python", testPython] : [])];
  const events = (id: string, event: string) =>
    space.journal(id).filter((record) => record.t === "cache" && record.event === event);
  return {
    space,
    define,
    events,
    run: (...more: string[]) => space.json(...words, ...more),
    start: (...more: string[]) => space.start([...words, ...more]),
    /** The names of the tasks that were taken from the cache. */
    taken: (id: string) =>
      events(id, "taken").map(({ uid }) => space.journal(id).find((record) => record.uid === uid).name),
  };
}
