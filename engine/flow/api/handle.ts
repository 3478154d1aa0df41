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
  /** Null for a class in another language, which only its worker has loaded. */
  actions: string[] | null;
}

class AgentHandle {
  /** Else it would be undefined without a word. */
  get state(): never {
    throw new TypeError("An agent's state cannot be read through its handle. Add a method that returns it.");
  }
}

/** What promises, JSON and libraries look for on any object. */
const PROBED = /^(then$|toJSON$|[_$@]|l[cg]_)/;

const handles = new WeakMap<object, HandleData>();

/** `home` is where it was launched, for a script that calls it from outside `flow.run`. */
export function createHandle(data: HandleData, home?: AsyncContext): object {
  const caller =
    (action: string) =>
    (...given: unknown[]): Future<unknown> => {
      const here = asyncContext.getStore();
      const ambient = home && here?.scope.run !== home.scope.run ? home : here;
      if (!ambient) return Future.rejected(outsideRun(`${data.name}.${action}`));
      const { scope } = ambient;
      const { dependencies, ...packed } = packArguments(given, scope);
      const request = { name: action, service: data.uid, span: ambient.trace?.span, ...packed };
      return new Future(scope.submit({ kind: "action", ...request }, dependencies), scope);
    };
  const handle = data.actions ? new AgentHandle() : anyAction(caller);
  handles.set(handle, data);
  for (const action of data.actions ?? [])
    Object.defineProperty(handle, action, { value: caller(action), enumerable: true });
  return handle;
}

function anyAction(caller: (action: string) => unknown): object {
  return new Proxy(new AgentHandle(), {
    get: (target, key): unknown =>
      typeof key === "string" && !(key in target) && !PROBED.test(key)
        ? caller(key)
        : Reflect.get(target, key),
  });
}

defineValueType<object, HandleData | undefined>({
  name: "agent",
  // A method added while fixing a bug must not make new tasks of all that were given the handle.
  identity: "uid",
  test: (value) => handles.has(value),
  write: (handle) => handles.get(handle),
  read: (data) => createHandle(data as HandleData),
});
