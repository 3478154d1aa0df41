// What a user does to a run: the edits before each start, its flags, and how it is stopped.
import {
  bugOf,
  isVersioned,
  partsOf,
  walk,
  type CycleStatement,
  type Part,
  type Program,
  type Settings,
  type TaskStatement,
} from "./program.ts";
import { randomProgram } from "./random-program.ts";
import { Random } from "./random.ts";

export type OnChange = "stop" | "keep" | "rerun";

export type Edit =
  | { kind: "mend" | "version" | "class" | "key order"; name: string }
  | { kind: "items"; items: string[] }
  | { kind: "settings"; settings: Partial<Settings> };

export interface Step {
  edits: Edit[];
  onChange?: OnChange;
  retryFailed?: boolean;
  /** Which finished task `--rerun` names, from 0 to below 1. */
  rerun?: number;
  /** The part of the start's records that a kill leaves, from 0 to below 1. */
  killAt?: number;
  /** The run is cancelled when this many tasks have started. */
  cancelAt?: number;
  leavesQuestion?: boolean;
  /** A stop or a warning is followed by `--on-change rerun`. */
  thenRerun?: boolean;
}

export interface Scenario {
  seed: number;
  program: Program;
  /** The first starts the run, and the others resume it. */
  steps: Step[];
}

export function randomScenario(seed: number): Scenario {
  const random = new Random(seed);
  const program = randomProgram(random);
  const edited = structuredClone(program);
  // An item that was removed never comes back, since its work need not have been kept.
  const unused = ["Al", "Au", "Pt", "Fe", "Co", "Zn", "Ti", "Pd", "Mo"];
  const resumes = random.several(1, 3, () => {
    const step: Step = {
      edits: [],
      onChange: random.pick([undefined, undefined, undefined, "stop", "keep", "rerun"] as const),
      thenRerun: random.chance(0.5),
    };
    const changes = random.pick([0, 1, 1, 1, 2, 3]);
    for (let made = 0; made < changes; made++) addChange(step, edited, unused, random);
    // A kill could come before `--rerun` has left a trace.
    return step.rerun === undefined && random.chance(0.35) ? { ...step, ...randomStop(random) } : step;
  });
  return {
    seed,
    program,
    steps: [{ edits: [], ...(random.chance(0.55) && randomStop(random)) }, ...resumes],
  };
}

function randomStop(random: Random): Partial<Step> {
  const leavesQuestion = random.chance(0.4);
  if (random.chance(0.65)) return { leavesQuestion, killAt: random.between(10, 99) / 100 };
  return { leavesQuestion, cancelAt: random.between(1, 6) };
}

function addChange(step: Step, program: Program, unused: string[], random: Random): void {
  const parts = partsOf(program.body);
  const buggy = parts.filter((part) => bugOf(part));
  const versioned = parts.filter((part) => isVersioned(part));
  // An edit inside a task or a cycle comes with a raised version, which would hide whether the engine saw the edit.
  const sampled = [...walk(program.body)]
    .filter(({ part, around }) => "sample" in part && part.sample && !around.some(isKeptWhole))
    .map(({ part }) => part);
  const catches = parts.some((part) => part.kind === "task" && part.caught);
  const kind = random.weighted({
    mend: buggy.length > 0 ? 8 : 0,
    version: versioned.length > 0 ? 4 : 0,
    class: sampled.length > 0 ? 4 : 0,
    "key order": sampled.length > 0 ? 3 : 0,
    items: parts.some((part) => part.kind === "each" || part.kind === "send") ? 6 : 0,
    settings: 2,
    retryFailed: catches ? 3 : 1,
    rerun: 2,
  });
  const edit = (made: Edit): void => {
    step.edits.push(made);
    applyEdit(program, made);
  };
  switch (kind) {
    case "retryFailed":
      step.retryFailed = true;
      return;
    case "rerun":
      step.rerun = random.between(0, 99) / 100;
      return;
    case "items":
      return edit({ kind, items: changedItems(program.items, unused, random) });
    case "settings": {
      const key = random.pick(["rounds", "budget", "offset"] as const);
      const value = random.pick([1, 2, 3].filter((other) => other !== program.settings[key]));
      return edit({ kind, settings: { [key]: value } });
    }
    case "mend":
      step.retryFailed ||= catches && random.chance(0.5);
      return edit({ kind, name: random.pick(buggy).name });
    default:
      return edit({ kind, name: random.pick(kind === "version" ? versioned : sampled).name });
  }
}

function changedItems(items: string[], unused: string[], random: Random): string[] {
  const several = items.length > 1;
  const change = random.weighted({
    add: items.length < 4 ? 2 : 0,
    remove: Number(several),
    reorder: Number(several),
  });
  if (change === "add") return items.toSpliced(random.between(0, items.length), 0, unused.shift()!);
  if (change === "remove") return items.toSpliced(random.between(0, items.length - 1), 1);
  return [...items.slice(1), items[0]];
}

function isKeptWhole(part: Part): part is TaskStatement | CycleStatement {
  return part.kind === "task" || part.kind === "cycle";
}

export function applyEdit(program: Program, edit: Edit): void {
  if (edit.kind === "items") return void (program.items = edit.items);
  if (edit.kind === "settings") return void Object.assign(program.settings, edit.settings);
  // Shrinking may have removed the part.
  const { part, around = [] } = [...walk(program.body)].find((found) => found.part.name === edit.name) ?? {};
  if (!part) return;
  if (edit.kind === "mend") return void Object.assign(bugOf(part) ?? {}, { mended: true });
  if (!isVersioned(part)) return;
  const { sample } = part;
  if (edit.kind === "class" && sample) sample.unit = sample.unit === "Kelvin" ? "Celsius" : "Kelvin";
  if (edit.kind === "key order") sample?.keys.reverse();
  // A finished task or cycle does not run its code, so a user who changes what is inside one raises its version too.
  const outer = around.filter(isKeptWhole);
  for (const raised of edit.kind === "version" ? [...outer, part] : outer)
    raised.version = (raised.version ?? 0) + 1;
}

export function formatSteps(steps: Step[]): string {
  const lines = steps.map(({ edits, ...flags }, index) => {
    const given = Object.entries(flags).filter(([, value]) => value !== undefined && value !== false);
    const words = [
      ...edits.map(({ kind, ...what }) => `${kind} ${JSON.stringify(Object.values(what)[0])}`),
      ...given.map(([key, value]) => (value === true ? key : `${key}=${value}`)),
    ];
    return `${index === 0 ? "run" : "resume"} ${words.join(", ")}`;
  });
  return lines.join("\n");
}
