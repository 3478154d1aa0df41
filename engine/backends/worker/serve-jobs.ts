import { Fence } from "../../system/fence.ts";
import { BUILT_IN } from "../../flow/definitions.ts";
import { asyncContext } from "../../flow/async-context.ts";
import { describe } from "../../flow/future.ts";
import "../../flow/api/handle.ts";
import "../../values/langchain-types.ts";
import { installTelemetry } from "../../telemetry/install.ts";
import { decode } from "../../values/decode.ts";
import "../../values/file.ts";
import { Attempt, JobRunner } from "./invoker.ts";
import type { ToWorker } from "../protocol/messages.ts";
import { captureOutput } from "../os/output-capture.ts";
import { RemoteScopes } from "./remote-scope.ts";
import { Shift, type Send } from "./assignment.ts";
import { guardTaskPrograms } from "../os/task-programs.ts";
import { workerRole } from "./worker-role.ts";

/** Makes this thread a worker, over any transport. Gives the function that takes its messages. */
export function serveJobs(send: Send): (message: ToWorker) => void {
  workerRole.isWorker = true;
  process.setSourceMapsEnabled(true);
  // Outside a job only a module's top level prints, and the campaign's thread has shown that once already.
  captureOutput(() => {});
  guardTaskPrograms();
  installTelemetry();
  process.on("uncaughtException", (error) => {
    // What a finished task left behind must not cost another task its work. This prints to the culprit's file.
    if (Attempt.isOver(asyncContext.getStore()?.task?.context))
      return console.error("After the task had ended, nothing caught:", error);
    crashed = true;
    shift?.halt();
    send({ t: "crash", error: describe(error) });
  });

  const runner = new JobRunner();
  let scopes: RemoteScopes;
  let workDir: string;
  let fence: Fence;
  let crashed = false;
  let shift: Shift | undefined;
  return (message) => {
    switch (message.t) {
      case "hello":
        scopes = new RemoteScopes(message.run, send);
        workDir = message.workDir;
        fence = new Fence(message.run.dir, message.owner);
        return;
      case "load": {
        const { module } = message;
        (module === BUILT_IN ? Promise.resolve() : import(module)).then(
          () => send({ t: "loaded", module }),
          (error: unknown) => send({ t: "loaded", module, error: describe(error) }),
        );
        return;
      }
      case "job":
        shift = new Shift(runner, scopes, workDir, fence, send, message);
        if (crashed) shift.halt();
        return shift.perform(message.work);
      case "abort":
        return shift?.abort(message.job, decode(message.reason));
      case "giveUp":
        return shift?.giveUp(message.job, message.reason);
      default:
        void scopes.receive(message);
    }
  };
}
