// Records the spans and logs of users' code, from OpenTelemetry's API and from LangChain's callbacks.
//
// Each record is handed to the scope of the work that made it, on whatever thread that runs. Nothing here writes a
// file or sends anything. Components' own spans are not made here: they are derived from the journal.
import { AsyncLocalStorage } from "node:async_hooks";
import {
  context,
  ROOT_CONTEXT,
  trace,
  TraceFlags,
  type Context,
  type ContextManager,
} from "@opentelemetry/api";
import { logs } from "@opentelemetry/api-logs";
import { asyncContext } from "../flow/async-context.ts";
import { spanIdOf } from "../flow/uid.ts";
import { requireEntry } from "../system/installation.ts";
import { installGraphLogger } from "./graph-logger.ts";
import { hookLangChain } from "./langchain-hook.ts";
import { spanHandler } from "./langchain-spans.ts";
import { watchFetch } from "./server-replies.ts";
import type * as Sdk from "./sdk.ts";

const outsideRuns = new AsyncLocalStorage<Context>();

/** Until code enters a span of its own, the active span is that of the work it runs in. */
const contexts: ContextManager = {
  active() {
    const ambient = asyncContext.getStore();
    if (!ambient) return outsideRuns.getStore() ?? ROOT_CONTEXT;
    if (ambient.trace) return ambient.trace.context as Context;
    const { run, uid } = ambient.scope;
    const spanId = spanIdOf(run.spanPrefix, uid);
    return trace.setSpanContext(ROOT_CONTEXT, {
      traceId: run.traceId,
      spanId,
      traceFlags: TraceFlags.SAMPLED,
    });
  },
  with(entered, fn, self, ...args) {
    const ambient = asyncContext.getStore();
    const call = (): ReturnType<typeof fn> => fn.apply(self, args);
    if (!ambient) return outsideRuns.run(entered, call);
    const span = trace.getSpanContext(entered);
    const ours = span?.traceId === ambient.scope.run.traceId ? span.spanId : undefined;
    return asyncContext.run({ ...ambient, trace: { context: entered, span: ours } }, call);
  },
  bind<T>(bound: Context, target: T): T {
    if (typeof target !== "function") return target;
    return AsyncLocalStorage.bind(function (this: unknown, ...args: unknown[]) {
      return contexts.with(bound, target as (...args: unknown[]) => unknown, this, ...args);
    }) as T;
  },
  enable: () => contexts,
  disable: () => contexts,
};

/** Call it early where code is known to need it, so that no step of a run waits for it. */
export function loadSdk(): typeof Sdk {
  return requireEntry("telemetry-sdk") as typeof Sdk;
}

let installed = false;

/** The SDK itself loads when code first asks for a tracer or a logger: most workers never do. */
export function installTelemetry(): void {
  if (installed) return;
  installed = true;
  context.setGlobalContextManager(contexts);
  trace.setGlobalTracerProvider({ getTracer: (...args) => loadSdk().tracerProvider.getTracer(...args) });
  logs.setGlobalLoggerProvider({ getLogger: (...args) => loadSdk().loggerProvider.getLogger(...args) });
  hookLangChain(spanHandler);
  watchFetch();
  installGraphLogger();
}
