import { BUILT_IN } from "../flow/definitions.ts";
import { describe } from "../flow/future.ts";
import "../flow/handle.ts";
import "../langgraph/value-types.ts";
import { installTelemetry } from "../telemetry/install.ts";
import { decode } from "../values/decode.ts";
import "../values/file.ts";
import { Attempt, JobRunner } from "./job-runner.ts";
import type { FromWorker, ToWorker } from "./messages.ts";
import { captureOutput } from "./output-capture.ts";
import { RemoteScopes } from "./remote-scope.ts";
import { workerRole } from "./worker-role.ts";

/** Makes this thread a worker, over any transport. Gives the function that takes its messages. */
export function serveJobs(send: (message: FromWorker) => void): (message: ToWorker) => void {
  workerRole.isWorker = true;
  process.setSourceMapsEnabled(true);
  // Outside a job only a module's top level prints, and the campaign's thread has shown that once already.
  captureOutput(() => {});
  installTelemetry();
  process.on("uncaughtException", (error) => send({ t: "crash", error: describe(error) }));

  const runner = new JobRunner();
  const attempts = new Map<number, Attempt>();
  let scopes: RemoteScopes;
  let workDir: string;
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
        const { job, work } = message;
        const attempt = new Attempt(work, workDir);
        attempts.set(job, attempt);
        void runner.run(work, scopes.scopeFor(job, work.uid), attempt).then((result) => {
          attempts.delete(job);
          send({ t: "result", job, result });
        });
        return;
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
