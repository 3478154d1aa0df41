/**
 * The JavaScript worker: the far end of the protocol, in a thread or a process. It loads modules, calls tasks and one
 * agent's methods, and passes their own calls back to the engine. It decides nothing about order, retries or replay.
 */
import { Fence } from "../../system/fence.ts";
import { preloadLibraries } from "../../system/preload.ts";
import { BUILT_IN } from "../../flow/definitions.ts";
import { asyncContext } from "../../flow/async-context.ts";
import { describe } from "../../flow/future.ts";
import "../../flow/api/handle.ts";
import "../../values/langchain-types.ts";
import { installTelemetry } from "../../telemetry/install.ts";
import { decode } from "../../values/decode.ts";
import "../../values/file.ts";
import { Attempt, Invoker } from "./invoker.ts";
import { StateSender } from "../protocol/agent-states.ts";
import { PROTOCOL_VERSION, versionMismatch, type ToWorker } from "../protocol/messages.ts";
import { captureOutput } from "../os/output-capture.ts";
import { RemoteScopes } from "./remote-scope.ts";
import { Assignment, type Send, type WorkerSession } from "./assignment.ts";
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

  let session: WorkerSession | undefined;
  let assignment: Assignment | undefined;
  let crashed = false;
  const crash = (error: unknown): void => {
    crashed = true;
    assignment?.halt();
    send({ t: "crash", error: describe(error) });
  };
  process.on("uncaughtException", (error) => {
    if (!Attempt.isOver(asyncContext.getStore()?.task?.context)) return crash(error);
    // What a finished task left behind must not cost another task its work. This prints to that task's file.
    console.error("After the task had ended, nothing caught:", error);
  });

  send({ t: "hello", protocol: PROTOCOL_VERSION, runtime: "node" });
  return (message) => {
    if (message.t === "hello") {
      const mismatch = versionMismatch("The run", message.protocol, "its worker");
      if (mismatch !== undefined) return crash(new Error(mismatch));
      const { run, workDir, owner } = message;
      const scopes = new RemoteScopes(run, send);
      const fence = new Fence(run.dir, owner);
      session = { invoker: new Invoker(), scopes, workDir, fence, states: new StateSender(), send };
      return;
    }
    if (!session) return;
    switch (message.t) {
      case "load":
        return load(message.module, send);
      case "job":
        assignment = new Assignment(session, message);
        if (crashed) assignment.halt();
        return assignment.perform(message.work);
      case "abort":
        return assignment?.abort(message.job, decode(message.reason));
      case "giveUp":
        return assignment?.giveUp(message.job, message.reason);
      default:
        void session.scopes.receive(message);
    }
  };
}

let hasImported = false;

function load(module: string, send: Send): void {
  if (module !== BUILT_IN && !hasImported) {
    hasImported = true;
    preloadLibraries(module);
  }
  (module === BUILT_IN ? Promise.resolve() : import(module)).then(
    () => send({ t: "loaded", module }),
    (error: unknown) => send({ t: "loaded", module, error: describe(error) }),
  );
}
