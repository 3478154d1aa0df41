import type { Job, JobResult } from "../flow/backend.ts";
import { BUILT_IN } from "../flow/definitions.ts";
import { frames } from "../flow/frame.ts";
import { describe } from "../flow/future.ts";
import "../flow/handle.ts";
import "../langgraph/value-types.ts";
import { installTelemetry } from "../telemetry/install.ts";
import { decode } from "../values/decode.ts";
import "../values/file.ts";
import { isBefore } from "./convoy-deadline.ts";
import { unpackFollowers } from "./followers.ts";
import { Attempt, JobRunner } from "./job-runner.ts";
import type { FromWorker, ToWorker } from "./messages.ts";
import { captureOutput } from "./output-capture.ts";
import { RemoteScopes } from "./remote-scope.ts";
import { workerRole } from "./worker-role.ts";

/** `sent` is called once the message has left this thread, so that no blocking task can hold it up. */
type Send = (message: FromWorker, sent?: () => void) => void;

/** Makes this thread a worker, over any transport. Gives the function that takes its messages. */
export function serveJobs(send: Send): (message: ToWorker) => void {
  workerRole.isWorker = true;
  process.setSourceMapsEnabled(true);
  // Outside a job only a module's top level prints, and the campaign's thread has shown that once already.
  captureOutput(() => {});
  installTelemetry();
  let crashed = false;
  process.on("uncaughtException", (error) => {
    // What a finished task left behind must not cost another task its work. This prints to the culprit's file.
    if (Attempt.isOver(frames.getStore()?.task?.context))
      return console.error("After the task had ended, nothing caught:", error);
    crashed = true;
    send({ t: "crash", error: describe(error) });
  });
  // After a crash its results are no longer heard, so what it began would be run again.
  const mayBegin = (deadline: number): boolean => !crashed && isBefore(deadline);

  const runner = new JobRunner();
  const attempts = new Map<number, Attempt>();
  let scopes: RemoteScopes;
  let workDir: string;

  function perform(job: number, work: Job, followers: Job[], deadline: number): void {
    const attempt = new Attempt(work, workDir);
    const { submitted } = scopes;
    const start = performance.now();
    attempts.set(job, attempt);
    const ended = (result: JobResult): void => {
      attempts.delete(job);
      if (work.type === "task") Attempt.markOver(attempt);
      // One that has started work may have lent its slot, which is then not its to pass on.
      if (scopes.submitted !== submitted) return send({ t: "result", job, result });
      result.took = performance.now() - start;
      const next = followers.shift();
      if (!next || !mayBegin(deadline)) return send({ t: "result", job, result });
      result.followed = true;
      send(result.thrown ? { t: "result", job, result } : [result.at, result.took, result.value], () => {
        if (mayBegin(deadline)) perform(job + 1, next, followers, deadline);
        else send({ t: "declined", job: job + 1 });
      });
    };
    const outcome = runner.run(work, scopes.scopeFor(job, work.uid), attempt);
    if (outcome instanceof Promise) void outcome.then(ended);
    else ended(outcome);
  }

  return (message) => {
    switch (message.t) {
      case "hello":
        scopes = new RemoteScopes(message.run, send);
        workDir = message.workDir;
        return;
      case "load": {
        const { module } = message;
        (module === BUILT_IN ? Promise.resolve() : import(module)).then(
          () => send({ t: "loaded", module }),
          (error: unknown) => send({ t: "loaded", module, error: describe(error) }),
        );
        return;
      }
      case "job": {
        const { job, work, convoy } = message;
        return perform(job, work, convoy ? unpackFollowers(convoy.jobs, work) : [], convoy?.deadline ?? 0);
      }
      case "abort": {
        const attempt = attempts.get(message.job);
        return attempt && Attempt.abort(attempt, decode(message.reason));
      }
      default:
        void scopes.receive(message);
    }
  };
}
