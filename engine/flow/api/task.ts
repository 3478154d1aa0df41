/**
 * The functions that a campaign calls: `task`, `block`, `launch`, `metric` and `file`. They check what they are
 * given, copy the arguments and hand a request to the scope of the calling code. They decide nothing about when or
 * where it runs, so they work alike on the campaign's thread and in a worker.
 */
import { stackAbove, topLevelModule } from "./call-site.ts";
import { parametersOf } from "./parameters.ts";
import { declareVersion, define, type TaskBody } from "../definitions.ts";
import type { CodeRef } from "../events.ts";
import { asyncContext, outsideRun, startingContext, type TaskContext } from "../async-context.ts";
import { Future, packArguments, type DeferredArguments } from "../future.ts";
import { checkTaskOptions, retryPlan, retryTest, type TaskOptions } from "../task-options.ts";

/** Calling it submits it. */
export interface Task<Args extends unknown[], Result> {
  (...args: DeferredArguments<Args>): Future<Result>;
  readonly name: string;
  /** The same task with other options. */
  with(options: Partial<TaskOptions>): Task<Args, Result>;
}

export interface TaskCode {
  code: CodeRef | null;
  site: string;
  /** Undefined for code in another language. */
  local: TaskBody | undefined;
  command?: true | undefined;
  parameters?: string[] | undefined;
}

/** A function that runs on a backend. Unless that is `inline`, define it at the top level of a module. */
export function task<Args extends unknown[], Result>(
  options: TaskOptions,
  fn: (...args: Args) => Result,
): Task<Args, Awaited<Result>> {
  return callable(options, defineTask(task, options, fn as unknown as TaskBody));
}

/** `entry` is the function that the user called, and `written` the one that the user wrote. */
export function defineTask(entry: TaskBody, options: TaskOptions, body: TaskBody, written = body): TaskCode {
  checkTaskOptions(options);
  if (typeof body !== "function") throw new TypeError(`Task "${options.name}" needs a function to run.`);
  const module = topLevelModule(entry);
  const code = module === undefined ? null : define(module, options.name, body, options.backend);
  if (code) declareVersion(options.name, options.version);
  const site = stackAbove(entry);
  return { code, site, local: body, parameters: parametersOf(written, site) };
}

export function callable<Args extends unknown[], Result>(
  options: TaskOptions,
  { code, site, local, command, parameters }: TaskCode,
): Task<Args, Result> {
  const { name, backend, version, timeoutMs, resources, cache } = options;
  const retry = options.retry && retryPlan(options.retry);
  const on = options.retry?.on;
  const submit = (...given: unknown[]): Future<Result> => {
    const ambient = startingContext();
    if (!ambient) return Future.rejected(outsideRun(`Task "${name}"`));
    const { scope } = ambient;
    const { args, dependencies, refusal } = packArguments(given, scope);
    const retryOn = on && retryTest(on, scope.run.dir);
    const span = ambient.trace?.span;
    // oxfmt-ignore
    const ticket = scope.submit(
      { kind: "task", name, args, refusal, span, backend, code, site, local, command, parameters, version, retry, retryOn, timeoutMs, resources, cache },
      dependencies,
    );
    return new Future(ticket, scope);
  };
  return Object.assign(Object.defineProperty(submit, "name", { value: name }), {
    with(changes: Partial<TaskOptions>): Task<Args, Result> {
      const changed = { ...options, ...changes };
      checkTaskOptions(changed);
      if (changes.version !== undefined) declareVersion(changed.name, changes.version);
      return callable(changed, { code, site, local, command, parameters });
    },
  });
}

/** The uid, attempt, signal and folder of the task that is running this code. */
export function taskContext(): TaskContext {
  const context = asyncContext.getStore()?.task?.context;
  if (!context) throw new Error("taskContext() was called outside a task. Call it in the task's function.");
  return context;
}
