// What every kind of trial has: a workspace with the programs, its starts, its log, and its count of kills.
import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { Random } from "../changes/random.ts";
import { settled } from "../kills.ts";
import { testPython } from "../python/interpreter.ts";
import { Workspace } from "../workspace.ts";
import { checkRepeats, parseLog, type Entry } from "./log.ts";
import { processesIn } from "./processes.ts";
import { Start, type Target } from "./start.ts";

export type Language = "ts" | "py";

const MAX_WAIT_MS = 120_000;
const MAX_EXIT_MS = 30_000;
const MAX_STARTS = 100;
/** A new worker costs a fraction of a resume. */
const WORKERS_PER_TURN = 3;
/** A mean, since a line's length varies. */
const LOG_LINE_BYTES = 40;

export class Trial {
  readonly random: Random;
  readonly home = new Workspace();
  readonly kills: Target[] = [];
  /** A line for each start and each kill. */
  readonly history: string[] = [];
  private starts = 0;
  private readonly recorded = new Set<string>();

  constructor(
    readonly seed: number,
    readonly language: Language,
    readonly maxKills: number,
  ) {
    this.random = new Random(seed);
    fs.cpSync(path.join(import.meta.dirname, "programs"), this.home.dir, { recursive: true });
    this.home.write("log");
  }

  get killing(): boolean {
    return this.kills.length < this.maxKills;
  }

  /** The targets take turns. One that has no process just then gives way to the next. */
  get targets(): Target[] {
    const others: Target[] = this.language === "py" ? ["campaign", "engine"] : ["engine"];
    if (this.kills.at(-1) === "campaign") return ["engine"];
    const workersKilled = this.kills.length - 1 - this.kills.findLastIndex((target) => target !== "worker");
    return workersKilled < WORKERS_PER_TURN ? ["worker", ...others] : others;
  }

  /** The words that start a program, which is named without its ending. */
  run(program: string, settings: Record<string, string | number>): string[] {
    const flags = Object.entries(settings).flatMap(([key, value]) => [`--${key}`, String(value)]);
    const python = this.language === "py" ? ["--python", testPython] : [];
    return ["run", `${program}.${this.language}`, ...flags, ...python];
  }

  start(args: string[]): Start {
    expect(this.starts, "the run gets no further").toBeLessThan(MAX_STARTS);
    return new Start(this, ++this.starts, args);
  }

  /** The id of the workspace's only run, once there is one. */
  get id(): string | undefined {
    const runs = this.home.runDir("");
    return fs.existsSync(runs) ? fs.readdirSync(runs).find((name) => /^\w+$/.test(name)) : undefined;
  }

  /** A probe for whether the only run's journal has grown by more than `bytes` from now. */
  journalGrows(bytes: number): () => boolean {
    let file: string | undefined;
    const size = () => {
      file ??= this.id && path.join(this.home.runDir(this.id), "journal.jsonl");
      return file ? sizeOf(file) : 0;
    };
    const from = size();
    return () => size() > from + bytes;
  }

  /**
   * Starts the only run, and kills its processes until it stops. A kill comes after up to `lines` more of the log, or
   * now and then as the run is taken over and replayed. Gives the outcome.
   */
  async disturb(args: string[], lines: number): Promise<any> {
    const { random, home } = this;
    const start = this.start(args);
    let early = random.chance(0.2) && this.journalGrows(random.next() ** 2 * 6000);
    while (this.killing && !start.hit.has("engine") && !start.hit.has("campaign")) {
      const size = sizeOf(home.path("log")) + random.between(1, lines) * LOG_LINE_BYTES;
      if (!(await start.reaches(early || (() => sizeOf(home.path("log")) > size)))) break;
      // A worker begins later than the run does, and would mostly miss its turn. Some programs have none.
      const overdue = () => sizeOf(home.path("log")) > size + lines * LOG_LINE_BYTES;
      if (!early && this.targets[0] === "worker")
        await start.reaches(() => overdue() || start.find("worker"));
      await start.kill(this.targets);
      early = false;
    }
    return this.end(start, this.id);
  }

  /** Waits for a start's end, and checks that a kill explains it and that nothing was repeated. */
  async end(start: Start, id: string | undefined): Promise<any> {
    const outcome = await start.end();
    const status = outcome?.status;
    // A lost worker's failure may be replayed once, if a kill came before the campaign had thrown it.
    const explained =
      status === "failed"
        ? start.hit.has("campaign") ||
          (this.kills.includes("worker") && /worker|SIGKILL/i.test(JSON.stringify(outcome.error)))
        : ["done", "paused"].includes(status) || start.hit.has("engine") || start.hit.has("campaign");
    const ending = `${status} ${JSON.stringify(outcome?.error)}`;
    expect(explained, `start ${start.number} ended for no kill's sake: ${ending}`).toBe(true);
    this.noteRecorded(id ?? this.id!, start);
    checkRepeats(this.log());
    return outcome;
  }

  log(): Entry[] {
    return parseLog(fs.readFileSync(this.home.path("log"), "utf8"));
  }

  note(event: Entry["event"], start: number, call = "-"): void {
    fs.appendFileSync(this.home.path("log"), `${event} ${start} 0 ${call} -\n`);
  }

  killed(target: Target, description: string): void {
    this.kills.push(target);
    this.history.push(description);
  }

  async until(what: string, probe: () => unknown, everyMs = 4): Promise<void> {
    const deadline = Date.now() + MAX_WAIT_MS;
    while (!probe()) {
      if (Date.now() > deadline) throw new Error(`Waited in vain for ${what}.`);
      await sleep(everyMs);
    }
  }

  async untilGone(find = () => processesIn(this.home.dir)): Promise<void> {
    const deadline = Date.now() + MAX_EXIT_MS;
    while (find().length > 0 && Date.now() < deadline) await sleep(10);
    expect(find(), "processes were left running").toEqual([]);
  }

  private noteRecorded(id: string, { number }: Start): void {
    const journal = this.home.journal(id);
    // When a lost worker ends a run, the failures that came after it run again too.
    const standing = this.kills.includes("worker")
      ? journal.filter(({ state }) => state !== "failed")
      : journal;
    const uids = new Set(settled(standing));
    for (const { event, start, call, uid } of this.log()) {
      if (event !== "ran" || start !== number || !uids.has(uid) || this.recorded.has(call)) continue;
      this.recorded.add(call);
      this.note("recorded", number, call);
    }
  }
}

function sizeOf(file: string): number {
  return fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}
