import { Worker } from "node:worker_threads";
import { createBirpc } from "birpc";
import { entryPath } from "../../system/installation.ts";
import type { LanguageCalls } from "./language.entry.ts";

type Remote = {
  [Name in keyof LanguageCalls]: (
    ...args: Parameters<LanguageCalls[Name]>
  ) => Promise<ReturnType<LanguageCalls[Name]>>;
};

/** The language service, from the outside. It starts with the first question, and again after a crash. */
export class LanguageThread {
  private current: { worker: Worker; calls: Remote } | undefined;

  get calls(): Remote {
    if (this.current) return this.current.calls;
    const worker = new Worker(entryPath("language"), { execArgv: [] });
    const calls = createBirpc<LanguageCalls>(
      {},
      {
        post: (message) => worker.postMessage(message),
        on: (listener) => worker.on("message", listener),
        timeout: -1,
      },
    );
    let reason = new Error("The language service has stopped.");
    worker.on("error", (error: Error) => {
      reason = error;
    });
    worker.on("exit", () => {
      this.current = undefined;
      calls.$close(reason);
    });
    this.current = { worker, calls };
    return calls;
  }

  async close(): Promise<void> {
    await this.current?.worker.terminate();
  }
}
