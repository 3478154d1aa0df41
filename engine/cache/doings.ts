import type { InputsNote } from "../backends/commands/program-inputs.ts";
import { TaskWork } from "../flow/scheduler/task-work.ts";
import type { Work } from "../flow/scheduler/work.ts";
import type { Point } from "./copy-result.ts";
import type { Entry } from "./entries.ts";

/** What a cached task has done beside returning a value, at any depth. */
export class Doings {
  /** For a command. */
  inputs: InputsNote | undefined;
  private readonly started: Work[] = [];
  private readonly measures: { by: Work; failures: number; point: Point }[] = [];

  called(work: Work): void {
    this.started.push(work);
  }

  measured(by: Work, point: Point): void {
    this.measures.push({ by, failures: by.record.failures, point });
  }

  get tasks(): TaskWork[] {
    return this.started.filter((work) => work instanceof TaskWork);
  }

  /** Of the cached results that went into it. */
  get entries(): Entry[] {
    return this.tasks.flatMap(({ cached }) => (cached as { entry?: Entry } | undefined)?.entry ?? []);
  }

  /** Less those of attempts that failed. */
  get points(): Point[] {
    return this.measures
      .filter(({ by, failures }) => by.record.failures === failures)
      .map(({ point }) => point);
  }

  /** Why its result depends on more than its key and its sources, if it does. */
  get objection(): string | undefined {
    const { started, tasks } = this;
    if (started.some(({ kind }) => kind === "action" || kind === "service")) return "it called an agent";
    if (started.some(({ kind }) => kind === "cycle")) return "it ran a graph";
    if (tasks.some(({ request }) => request.command)) return "it started a command. Cache the command itself";
    if (tasks.some(({ state }) => state !== "done")) return "a task that it started did not end well";
    if (tasks.some(({ record }) => record.reused)) return "a part of it ran before the resume";
    return this.inputs?.problem;
  }
}
