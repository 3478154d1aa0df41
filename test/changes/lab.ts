// What a program's code has around it in one start: its input file, its faults, and the log of the tasks that ran.
import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Bug, Program, Sample } from "./program.ts";

export const INPUT_FILE = "input.json";
export const EXECUTIONS_FILE = "executions.jsonl";

export interface Input {
  program: Program;
  /** Differs for each start. It varies the tasks' timing and the proposals. */
  nonce: string;
  cancelAt?: number | undefined;
  /** The calls that fail once, and have. */
  failedOnce: string[];
  /** For the oracle, which has no passing faults and asks nothing. The calls in `standing` fail as they once did. */
  oracle?: { standing: string[] };
}

export interface Execution {
  uid: string;
  /** The task's name, version and arguments. */
  call: string;
  /** The call with those of all its owners. While this is the same, a recorded result fits. */
  identity: string;
  /** The identity of the task whose future it was given. */
  after?: string | undefined;
  /** An `order` is given the order in which branches ended. Only programs in Python have one. */
  role: "leaf" | "parent" | "proposal" | "order";
  /** A change elsewhere in the program may rightly run it again. */
  volatile: boolean;
  inCycle: boolean;
}

export class Kelvin {
  constructor(readonly degrees: number) {}
}

export class Celsius {
  constructor(readonly degrees: number) {}
}

/** What is passed to a task, a cycle or an agent. */
export interface Arguments {
  /** The items and rounds of the loops around the call. */
  at: string;
  carry?: string;
  sample?: { heat: Kelvin | Celsius; atoms: Record<string, number> };
}

export function sampleOf({ unit, keys }: Sample): Arguments["sample"] {
  const heat = unit === "Kelvin" ? new Kelvin(300) : new Celsius(300);
  return { heat, atoms: Object.fromEntries(keys.map((key) => [key, 1])) };
}

export function formatArguments({ at, carry, sample }: Arguments): string {
  const material = sample && `${sample.heat.constructor.name} ${Object.keys(sample.atoms).join("")}`;
  return [at, carry, material].filter(Boolean).join(" ");
}

export function digest(value: unknown): string {
  return hash("sha1", JSON.stringify(value)).slice(0, 6);
}

export function throwIfBuggy(name: string, bug: Bug | undefined, at: string): void {
  if (bug && !bug.mended && at.includes(bug.item ?? "")) throw new Error(`bug in ${name}`);
}

export class Lab {
  readonly input: Input;
  private started = 0;

  constructor(
    private readonly workspace: string,
    private readonly cancel: () => void,
  ) {
    this.input = JSON.parse(fs.readFileSync(path.join(workspace, INPUT_FILE), "utf8"));
  }

  /** Logs a task, and takes a few turns of the event loop. Gives a text that no other execution gets. */
  async execute(execution: Execution): Promise<string> {
    fs.appendFileSync(path.join(this.workspace, EXECUTIONS_FILE), `${JSON.stringify(execution)}\n`);
    const unique = `${this.input.nonce}.${++this.started}`;
    if (this.started === this.input.cancelAt) this.cancel();
    for (let turns = parseInt(digest(unique), 16) % 6; turns > 0; turns--) await nextTurn();
    return unique;
  }

  failOnce(call: string): void {
    const { oracle, failedOnce } = this.input;
    if (oracle || failedOnce.includes(call)) return;
    failedOnce.push(call);
    throw new Error("server busy");
  }
}
