import { BUILT_IN } from "../definitions.ts";
import { messageOf, TaskFailed } from "../errors.ts";
import type { CodeRef } from "../events.ts";

/** Turns this thread's references to code into those that a worker can load, which may mean compiling a module. */
export class WorkerModules {
  private readonly urls = new Map<string, string | Promise<string>>([[BUILT_IN, BUILT_IN]]);
  /** So that all calls of one definition share one object. */
  private readonly refs = new WeakMap<CodeRef, CodeRef>();

  constructor(private readonly findUrl: (code: CodeRef) => Promise<string>) {}

  known(own: CodeRef): CodeRef | undefined {
    return this.refs.get(own);
  }

  /** Calls back at once for a module that has been located before. */
  locate(own: CodeRef, then: (located: CodeRef) => void, otherwise: (error: Error) => void): void {
    const found = (module: string): void => {
      const located = this.refs.get(own) ?? { ...own, module };
      this.urls.set(own.module, module);
      this.refs.set(own, located);
      then(located);
    };
    const url = this.urls.get(own.module) ?? this.findUrl(own);
    if (typeof url === "string") return found(url);
    this.urls.set(own.module, url);
    url.then(found, (cause: unknown) => otherwise(new TaskFailed("submission", messageOf(cause), { cause })));
  }
}
