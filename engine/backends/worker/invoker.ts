import fs from "node:fs";
import path from "node:path";
import { now } from "../../system/clock.ts";
import type { Agent } from "../../flow/api/agent.ts";
import { hasLoop, loopsOf } from "../../flow/api/loop.ts";
import type { Job, JobResult } from "../../flow/backend.ts";
import { findDefinition } from "../../flow/definitions.ts";
import { TaskFailed } from "../../flow/errors.ts";
import { asyncContext, type TaskContext } from "../../flow/async-context.ts";
import { describe } from "../../flow/future.ts";
import type { Scope } from "../../flow/scope.ts";
import { classInModule } from "../../values/classes.ts";
import { decode } from "../../values/decode.ts";
import { encode } from "../../values/encode.ts";
import type { Encoded } from "../../values/encoded.ts";
import { Series } from "../../values/series.ts";
import { blameFullDisk } from "../os/full-disk.ts";
import { endPrograms } from "../os/task-programs.ts";

/** The signal and the folder are made on demand, since most tasks want neither and both are costly. */
export class Attempt implements TaskContext {
  readonly uid: string;
  readonly attempt: number;
  readonly #execution: number;
  readonly #workDir: string;
  readonly #devices: string[] | undefined;
  #controller: AbortController | undefined;
  #over = false;
  #folder: string | undefined;
  #made = false;

  constructor({ uid, attempt, execution, gpus }: Job, workDir: string) {
    this.uid = uid;
    this.attempt = attempt;
    this.#execution = execution;
    this.#workDir = workDir;
    this.#devices = gpus?.devices;
  }

  static abort(attempt: Attempt, reason: unknown): void {
    attempt.#controller ??= new AbortController();
    attempt.#controller.abort(reason);
  }

  static aborted(attempt: Attempt): boolean {
    return attempt.#controller?.signal.aborted ?? false;
  }

  /** Where it has asked to write, besides the run's folder. */
  static folders(attempt: Attempt): string[] {
    return attempt.#folder === undefined ? [] : [attempt.#folder];
  }

  static devices(context: TaskContext): string[] | undefined {
    return #devices in context ? context.#devices : undefined;
  }

  static markOver(attempt: Attempt): void {
    attempt.#over = true;
  }

  static isOver(context: TaskContext | undefined): boolean {
    return context !== undefined && #over in context && context.#over;
  }

  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    return this.#controller.signal;
  }

  get dir(): string {
    this.#folder ??= path.join(this.#workDir, `${this.uid}.${this.#execution}`);
    if (!this.#made) fs.mkdirSync(this.#folder, { recursive: true });
    this.#made = true;
    return this.#folder;
  }
}

/** Calls jobs' code in this thread, whichever thread that is. One that has started an agent keeps it. */
export class Invoker {
  private agent: Agent | undefined;
  private readonly states = new Series();
  private recorded: { state: Encoded; dir: string } | undefined;
  private givenUp = false;

  /** Never throws or rejects. A function that returns at once costs no promise, and with it no async hooks. */
  run(job: Job, scope: Scope, context: Attempt): JobResult | Promise<JobResult> {
    const { dir } = scope.run;
    const ambient = { scope, task: { context, execution: job.execution, cached: job.cached } };
    try {
      const args = decode(job.args, { dir, arrivals: job.arrivals }) as never[];
      const value = asyncContext.run(ambient, () => this.call(job, args, dir));
      if (typeof (value as Partial<PromiseLike<unknown>> | null)?.then !== "function")
        return this.outcome(false, value, context, dir);
      return Promise.resolve(value).then(
        (given) => this.settled(false, given, context, dir),
        (error: unknown) => this.settled(true, error, context, dir),
      );
    } catch (error) {
      return this.outcome(true, error, context, dir);
    }
  }

  /** The action may go on changing the state, so that is put back now and never reported again. */
  giveUp(reason: Encoded): JobResult {
    this.givenUp = true;
    this.restoreState();
    return { at: now(), thrown: true, value: reason, givenUp: true };
  }

  /** An attempt that was cut short takes its programs with it. An action that finished all the same stands, with them. */
  private settled(
    thrown: boolean,
    given: unknown,
    context: Attempt,
    dir: string,
  ): JobResult | Promise<JobResult> {
    const result = this.outcome(thrown, given, context, dir);
    if (!Attempt.aborted(context) || (this.agent && !thrown)) return result;
    return endPrograms(context)?.then(() => result) ?? result;
  }

  private outcome(thrown: boolean, given: unknown, context: Attempt, dir: string): JobResult {
    const at = now();
    let result: JobResult;
    try {
      result = {
        at,
        thrown,
        value: thrown ? failure(given, context, dir) : encode(given, { dir, label: "result" }),
      };
    } catch (error) {
      result = { at, thrown: true, value: failure(error, context, dir), fatal: true };
    }
    if (!this.agent || this.givenUp) return result;
    // The first result, which is the start-up's.
    const loops = this.recorded ? [] : loopsOf(this.agent);
    if (loops.length > 0) result.loops = loops;
    return this.withState(this.agent, result, Attempt.aborted(context), dir);
  }

  private call(job: Job, args: never[], dir: string): unknown {
    const { agent } = this;
    switch (job.type) {
      case "task":
        return taskBody(job)(...args);
      case "startup":
        return this.startUp(job, args, dir);
      case "shutdown":
        return Promise.resolve(agent?.onShutdown?.()).then(() => {});
      case "tick":
        return this.tick(agent as Agent, job.name);
      case "action": {
        if (agent && hasLoop(agent, job.name))
          throw new TypeError(`"${job.name}" is a loop of the agent, and no action.`);
        const method = agent && (Reflect.get(agent, job.name) as unknown);
        if (typeof method !== "function") throw new TypeError(`The agent has no action "${job.name}".`);
        return method.apply(agent, args);
      }
    }
  }

  /** What a tick returns goes nowhere, so it need not be a value. */
  private async tick(agent: Agent, name: string): Promise<void> {
    await (Reflect.get(agent, name) as () => unknown).call(agent);
  }

  /** Gives whether the agent has an `onShutdown`. */
  private async startUp(job: Job, args: never[], dir: string): Promise<boolean> {
    const agent = new (await agentClass(job))(...args);
    if (job.agentState !== undefined) agent.state = decode(job.agentState, { dir });
    await agent.onStartup?.();
    this.agent = agent;
    return agent.onShutdown !== undefined;
  }

  /** What cannot be recorded is undone, and so is an action that was cut short: it will be made again. */
  private withState(agent: Agent, result: JobResult, aborted: boolean, dir: string): JobResult {
    let outcome = result;
    if (!(aborted && result.thrown)) {
      try {
        const state = this.states.encode(agent.state, { dir, label: "state" });
        if (state === this.recorded?.state) return result;
        this.recorded = { state, dir };
        return { ...result, agentState: state };
      } catch (error) {
        outcome = { at: result.at, thrown: true, value: describe(error) };
      }
    }
    this.restoreState();
    return outcome;
  }

  private restoreState(): void {
    const { agent, recorded } = this;
    if (agent && recorded) agent.state = decode(recorded.state, { dir: recorded.dir });
  }
}

function failure(thrown: unknown, context: Attempt, dir: string): Encoded {
  if (Attempt.aborted(context)) return describe(thrown, dir);
  return describe(blameFullDisk(thrown, [...Attempt.folders(context), dir]), dir);
}

function taskBody({ local, code, name }: Job): (...args: never[]) => unknown {
  const body = (local as () => unknown) ?? (code && findDefinition(code));
  if (body) return body;
  throw new TaskFailed(
    "submission",
    `A worker loaded the module of task "${name}", and its top level did not define the task there. Define it unconditionally, at the top level.`,
  );
}

async function agentClass({ local, code }: Job): Promise<new (...args: never[]) => Agent> {
  const exported =
    local || !code ? [] : Object.values((await import(code.module)) as Record<string, unknown>);
  const found =
    local ??
    (code && classInModule(code.module, code.name)) ??
    exported.find((value) => typeof value === "function" && value.name === code?.name);
  if (found) return found as new () => Agent;
  throw new TaskFailed(
    "submission",
    `The agent's class ${code?.name} is not at the top level of its module, so a worker cannot load it. Move it there, or launch it on an inline() backend.`,
  );
}
