import { defineValueType } from "../../values/value-types.ts";
import { asyncContext, outsideRun, type AsyncContext } from "../async-context.ts";
import { Future, packArguments, type DeferredArguments } from "../future.ts";

type Method = (...args: never[]) => unknown;

/** An agent's actions. It can be passed to any task, and to other agents. */
export type Handle<A> = {
  readonly [
    K in keyof A as K extends "onStartup" | "onShutdown" ? never : A[K] extends Method ? K : never
  ]: A[K] extends (...args: infer Args) => infer Result
    ? (...args: DeferredArguments<Args>) => Future<Awaited<Result>>
    : never;
};

interface HandleData {
  uid: string;
  name: string;
  actions: string[];
}

class AgentHandle {
  /** Else it would be undefined without a word. */
  get state(): never {
    throw new TypeError("An agent's state cannot be read through its handle. Add a method that returns it.");
  }
}

const handles = new WeakMap<object, HandleData>();

/** `home` is where it was launched, for a script that calls it from outside `flow.run`. */
export function createHandle(data: HandleData, home?: AsyncContext): object {
  const handle = new AgentHandle();
  handles.set(handle, data);
  for (const action of data.actions) {
    const call = (...given: unknown[]): Future<unknown> => {
      const here = asyncContext.getStore();
      const ambient = home && here?.scope.run !== home.scope.run ? home : here;
      if (!ambient) return Future.rejected(outsideRun(`${data.name}.${action}`));
      const { scope } = ambient;
      const { dependencies, ...packed } = packArguments(given, scope);
      const request = { name: action, service: data.uid, span: ambient.trace?.span, ...packed };
      return new Future(scope.submit({ kind: "action", ...request }, dependencies), scope);
    };
    Object.defineProperty(handle, action, { value: call, enumerable: true });
  }
  return handle;
}

defineValueType<object, HandleData | undefined>({
  name: "agent",
  // A method added while fixing a bug must not make new tasks of all that were given the handle.
  identity: "uid",
  test: (value) => handles.has(value),
  write: (handle) => handles.get(handle),
  read: (data) => createHandle(data as HandleData),
});
