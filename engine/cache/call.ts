// One call of a task with `cache: true`: it takes a result, waits for another run's, or runs and offers its own.
import { randomUUID } from "node:crypto";
import path from "node:path";
import type { InputsNote } from "../backends/commands/program-inputs.ts";
import { messageOf } from "../flow/errors.ts";
import type { CodeRef } from "../flow/events.ts";
import { LocalScope } from "../flow/scheduler/local-scope.ts";
import type { CachedCall } from "../flow/scheduler/result-cache.ts";
import type { TaskWork } from "../flow/scheduler/task-work.ts";
import type { Outcome } from "../flow/scope.ts";
import type { CacheRecord } from "../store/journal/cache-records.ts";
import { now } from "../system/clock.ts";
import { Fence } from "../system/fence.ts";
import { listed } from "../system/listed.ts";
import type { Encoded } from "../values/encoded.ts";
import { digest } from "../values/hash.ts";
import { keyOf, whyLocal, type CallKey } from "./call-key.ts";
import { copyResult, type Point } from "./copy-result.ts";
import { Doings } from "./doings.ts";
import type { Entries, Entry } from "./entries.ts";
import { Lock } from "./lock.ts";
import { offer, sourcesOfResult, whyUnseen } from "./offer.ts";
import { isOnCluster, type Probes } from "./probe.ts";
import type { Sources } from "./sources.ts";
import type { Versions } from "./versions.ts";

const MIN_WAIT_MS = 25;
const MAX_WAIT_MS = 2000;

/** What the calls of one start share. */
export interface CacheParts {
  off: boolean;
  entries: Entries;
  sources: Sources;
  versions: Versions;
  probes: Probes;
  /** The uids that this start is to run again. */
  discarded: Set<string>;
  /** Whether the task is about to take over a job of an earlier start. */
  isLeftWithSlurm(task: TaskWork): boolean;
  record(record: CacheRecord): void;
  onEnded(uid: string): void;
}

type Identified = CallKey & { code: CodeRef; lock: Lock };

type Event = CacheRecord extends infer Each
  ? Each extends unknown
    ? Omit<Each, "t" | "at" | "uid">
    : never
  : never;

export class Call implements CachedCall {
  readonly doings = new Doings();
  /** The entry that it has taken or made. */
  entry: Entry | undefined;
  private phase: "open" | "skipped" | "over" = "open";
  /** The ids of the entries that did not fit, and why the newest did not. */
  private refused = new Set<string>();
  private reason: string | undefined;
  private known: Identified | undefined;
  private probed: InputsNote | undefined;
  private startedAt = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly task: TaskWork,
    private readonly parts: CacheParts,
  ) {}

  admit(): void {
    if (this.phase !== "open") return this.task.executor.submit(this.task);
    this.look().catch((error: unknown) => this.failed(error));
  }

  mayStart(): boolean {
    const { task, parts, known } = this;
    if (this.phase !== "open" || !known) return true;
    const { key, definition, lock } = known;
    const { dir } = task.scheduler.run;
    try {
      parts.entries.prepare();
      if (!parts.discarded.has(task.uid)) {
        const other = lock.acquire({
          run: path.basename(dir),
          uid: task.uid,
          owner: Fence.of(dir).owner ?? 0,
        });
        if (other) this.note({ event: "waiting", for: { run: other.run, uid: other.uid } });
        // Its result may have come while this task was in the queue.
        if (other || parts.entries.find(key).some(({ id }) => !this.refused.has(id))) {
          this.yield();
          this.waitFor(lock, other ? MIN_WAIT_MS : 0);
          return false;
        }
      }
      this.note({ event: "missed", key, definition, reason: this.reason });
    } catch (error) {
      this.giveUp(`the cache cannot be used: ${messageOf(error)}`);
    }
    return true;
  }

  yield(): void {
    try {
      this.known?.lock.release();
    } catch {
      // It is free once this run has ended.
    }
  }

  started(at: number): void {
    this.startedAt = at;
  }

  ended({ state, value }: Outcome, at = now()): void {
    const ran = this.phase === "open" && state === "done" && !this.entry;
    try {
      const reason = ran ? this.store(value, at) : undefined;
      if (reason !== undefined) this.note({ event: "skipped", reason });
    } catch (error) {
      this.note({ event: "skipped", reason: `the cache cannot be written: ${messageOf(error)}` });
    }
    this.abandon();
  }

  abandon(): void {
    this.phase = "over";
    clearTimeout(this.timer);
    this.yield();
    this.parts.onEnded(this.task.uid);
  }

  private get over(): boolean {
    return this.phase === "over" || this.task.cancelled;
  }

  private async look(): Promise<void> {
    const { task, parts } = this;
    if (parts.off) return this.skip("the run has --no-cache");
    if (parts.isLeftWithSlurm(task))
      return this.skip("its job was submitted before the resume, with the code of that time");
    this.known ??= await this.identify();
    if (this.over) return;
    const local = whyLocal(this.known.args);
    if (local !== undefined) return this.skip(`its arguments hold ${local}`);
    const { code } = this.known;
    const unseen = whyUnseen(parts.sources, parts.sources.named(code));
    if (unseen !== undefined) return this.skip(unseen);
    // A script's own thread runs what Node loaded, and the cache reads a later copy.
    const loadedByNode =
      task.executor.local && code.runtime === "node" && code.module !== task.request.code?.module;
    const touched = loadedByNode ? parts.sources.touchedSinceStart(code) : [];
    if (touched.length > 0) return this.skip(`${listed(touched)} changed during the run`);
    if (parts.discarded.has(task.uid)) this.reason = "this resume discarded its result";
    else if (await this.takeAny()) return;
    task.executor.submit(task);
  }

  private async identify(): Promise<Identified> {
    const { task, parts } = this;
    const call = keyOf(task);
    const own = task.request.code as CodeRef;
    const code = await new Promise<CodeRef>((resolve, reject) =>
      task.scheduler.modules.locate(own, resolve, reject),
    );
    // Runs with other code do other work, and need not wait for each other.
    const sums = parts.sources.named(code).map((name) => `${name} ${parts.sources.sum(name)}`);
    const stem = path.join(parts.entries.folderOf(call.key), `lock-${digest(sums.join())}`);
    return { ...call, code, lock: new Lock(parts.entries.workspace, stem) };
  }

  /** False if it has to run. */
  private async takeAny(): Promise<boolean> {
    const { task, parts } = this;
    const { key, code } = this.known as Identified;
    this.refused = new Set();
    this.reason = undefined;
    this.probed = undefined;
    for (const entry of parts.entries.find(key)) {
      let misfit = await this.misfit(entry, code);
      if (
        misfit === undefined &&
        code.runtime === "python" &&
        !parts.versions.knowsPython &&
        !isOnCluster(task)
      )
        await parts.probes.interpreter(task);
      if (this.over) return true;
      misfit ??= this.take(entry);
      if (misfit === undefined) return true;
      this.refused.add(entry.id);
      this.reason ??= `${entry.origin.uid} of run ${entry.origin.run} had the same arguments, but ${misfit}`;
    }
    return this.over;
  }

  private async misfit(entry: Entry, code: CodeRef): Promise<string | undefined> {
    const { sources, entries, probes } = this.parts;
    const files = new Set([...sources.named(code), ...Object.keys(entry.sources)]);
    const edited = [...files].filter((name) => sources.sum(name) !== entry.sources[name]);
    if (edited.length > 0) return `${listed(edited)} changed since`;
    if (entries.isDiscarded(entry)) return "its result was discarded with --rerun";
    if (!entry.inputs) return undefined;
    this.probed ??= await probes.inputs(this.task);
    const [before, { digests, problem }] = [entry.inputs.digests, this.probed];
    const differing = Object.keys({ ...before, ...digests }).filter((name) => before[name] !== digests[name]);
    return problem ?? (differing.length > 0 ? `the command's ${listed(differing)} changed since` : undefined);
  }

  /** Gives why it could not, if so. */
  private take(entry: Entry): string | undefined {
    const { task, parts } = this;
    const { dir } = task.scheduler.run;
    let value: Encoded;
    let points: Point[];
    try {
      [value, points] = copyResult(entry, parts.entries.workspace, dir);
    } catch (error) {
      return `its result cannot be read (${messageOf(error)})`;
    }
    if (!task.mayTakeResult()) return undefined;
    const { id, origin, ranMs } = entry;
    this.entry = entry;
    this.note({ event: "taken", id, from: origin, savedMs: ranMs, warning: this.warningOf(entry) });
    const scope = new LocalScope(task);
    for (const [name, point, step] of points) scope.metric(name, point, step ?? undefined);
    try {
      if (entry.holder !== path.basename(dir))
        offer(parts.entries, task, this.known as Identified, entry, [value, points]);
    } catch {
      // The result is this run's all the same, and others can find it where this one did.
    }
    task.invocation.conclude({ at: now(), thrown: false, value });
    return undefined;
  }

  private warningOf({ versions, inputs }: Entry): string | undefined {
    const { task, probed } = this;
    const [before, after] = [inputs?.executable, isOnCluster(task) ? undefined : probed?.executable];
    const program = before && after && before !== after ? `the executable (${before} → ${after})` : undefined;
    const changes = [program, this.parts.versions.warning((task.request.code as CodeRef).runtime, versions)];
    return changes.filter((change) => change !== undefined).join(", ") || undefined;
  }

  /** Gives why it did not, if so. */
  private store(value: Encoded, at: number): string | undefined {
    const { task, doings, parts } = this;
    const call = this.known as Identified;
    const files = sourcesOfResult(task, call, value, doings, parts.sources);
    if (typeof files === "string") return files;
    const entry = {
      id: randomUUID(),
      made: at,
      origin: { run: path.basename(task.scheduler.run.dir), uid: task.uid },
      ranMs: Math.max(0, at - this.startedAt),
      sources: files,
      inputs: doings.inputs && { digests: doings.inputs.digests, executable: doings.inputs.executable },
      restsOn: [...new Set(doings.entries.flatMap(({ id, restsOn }) => [id, ...restsOn]))],
      versions: parts.versions.save(call.code.runtime),
    };
    // First, since only an id that the journal has can be discarded.
    this.note({ event: "stored", id: entry.id });
    task.scheduler.recorder.flush();
    this.entry = offer(parts.entries, task, call, entry, [value, doings.points]);
    return undefined;
  }

  private waitFor(lock: Lock, ms: number): void {
    this.timer = setTimeout(() => {
      try {
        if (lock.free) this.admit();
        else this.waitFor(lock, Math.min(MAX_WAIT_MS, MIN_WAIT_MS + ms * 1.2));
      } catch (error) {
        this.failed(error);
      }
    }, ms);
  }

  private failed(error: unknown): void {
    this.skip(`the cache cannot be used: ${messageOf(error)}`);
  }

  private skip(reason: string): void {
    if (this.over) return;
    this.giveUp(reason);
    this.task.executor.submit(this.task);
  }

  private giveUp(reason: string): void {
    this.yield();
    this.phase = "skipped";
    this.note({ event: "skipped", reason });
  }

  private note(event: Event): void {
    this.parts.record({ t: "cache", at: now(), uid: this.task.uid, ...event });
  }
}
