import { ROOT_CONTEXT, trace, TraceFlags, type SpanContext } from "@opentelemetry/api";
import { WebTracerProvider } from "@opentelemetry/sdk-trace-web";
import type { RunCommand, RunOverview } from "../../engine/host/protocol.ts";
import { host } from "../connection/connection.ts";

const SCOPE = "flowscope.window";
const tracer = new WebTracerProvider().getTracer(SCOPE);

type Traced = Pick<RunOverview, "trace" | "step" | "pause">;

/**
 * A span in the run's own trace, linked to the work at which the run stands. It travels with its command,
 * because the run is its journal's only writer. It names an edit's keys and never their values.
 */
export function commandSpan(
  run: Traced,
  name: string,
  keys: string[] = [],
): NonNullable<RunCommand["origin"]> {
  const { traceId, root, current } = run.trace;
  const contextOf = (spanId: string): SpanContext => ({ traceId, spanId, traceFlags: TraceFlags.SAMPLED });
  const step = run.pause?.step ?? run.step;
  const attributes = {
    "flowscope.command": name,
    ...(step !== null && { "flowscope.step": step }),
    ...(keys.length > 0 && { "flowscope.edit.keys": keys }),
  };
  const span = tracer.startSpan(
    `command ${name}`,
    { attributes, links: [{ context: contextOf(current) }] },
    trace.setSpanContext(ROOT_CONTEXT, contextOf(root)),
  );
  span.end();
  const links = [{ traceId, spanId: current }];
  return { id: span.spanContext().spanId, name: `command ${name}`, scope: SCOPE, attributes, links };
}

export function control(run: RunOverview, command: RunCommand): Promise<void> {
  const keys = command.type === "edit" ? Object.keys(command.state) : [];
  return host.control(run.id, { ...command, origin: commandSpan(run, command.type, keys) });
}

/** For a resume or a fork, which comes before the process that could record it. */
export async function noteLaunch(id: string, name: string, keys?: string[]): Promise<void> {
  const origin = commandSpan(await host.overview(id), name, keys);
  // A run that has already ended takes no commands, and its trace goes without.
  await host.control(id, { type: "controls", controls: {}, origin }).catch(() => {});
}
