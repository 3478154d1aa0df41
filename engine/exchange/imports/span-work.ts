// Which spans stand for work, in Flowscope's own exports and in AsyncFlow's traces.
import { SpanStatusCode } from "@opentelemetry/api";
import type { WorkKind, WorkState } from "../../flow/events.ts";
import { WORK } from "../../views/spans/work-spans.ts";
import type { ErrorNode } from "../../values/encoded.ts";
import type { Json } from "../../values/inspect.ts";
import type { ForeignSpan } from "./signals.ts";

export interface SpanWork {
  kind: WorkKind;
  name: string;
  /** The uid that the trace gives it, if any. */
  uid: string | undefined;
  backend: string | undefined;
  state: WorkState;
  /** When each attempt began. */
  starts: number[];
}

const ASYNCFLOW_KINDS = new Map<string, WorkKind>([
  ["task", "task"],
  ["block", "block"],
  ["workflow", "cycle"],
]);
const STATES: WorkState[] = ["pending", "running", "done", "failed", "cancelled"];

export function textOf(value: Json | undefined): string | undefined {
  return (typeof value === "string" && value !== "") || typeof value === "number" ? String(value) : undefined;
}

/** By task id, the backends that Flowgentic's spans say their tasks were placed on. */
export function placements(spans: ForeignSpan[]): Map<string | undefined, string> {
  return new Map(
    spans.flatMap(({ attributes }) => {
      const [uid, backend] = [attributes["flowgentic.task.uid"], attributes["flowgentic.task.backend"]].map(
        textOf,
      );
      return uid === undefined || backend === undefined ? [] : [[uid, backend]];
    }),
  );
}

export function workOf(span: ForeignSpan, placed: Map<string | undefined, string>): SpanWork | undefined {
  return ownWork(span) ?? asyncFlowWork(span, placed);
}

function ownWork({ name, at, attributes }: ForeignSpan): SpanWork | undefined {
  const [, prefix, rest = ""] = /^(task|block|service|action|invoke_workflow) (.*)$/s.exec(name) ?? [];
  const state = STATES.find((one) => one === attributes[WORK.state]);
  if (prefix === undefined || state === undefined) return undefined;
  const offsets = attributes[WORK.starts];
  return {
    kind: prefix === "invoke_workflow" ? "cycle" : (prefix as WorkKind),
    name: rest,
    uid: textOf(attributes[WORK.uid]),
    backend: textOf(attributes[WORK.backend]),
    state,
    starts: (Array.isArray(offsets) ? offsets : [0]).map(
      (offset) => Math.round(at * 1000 + (Number(offset) || 0)) / 1000,
    ),
  };
}

function asyncFlowWork(span: ForeignSpan, placed: Map<string | undefined, string>): SpanWork | undefined {
  const kind = ASYNCFLOW_KINDS.get(span.name);
  if (!kind) return undefined;
  const { task_id: id, executable, status, backend } = span.attributes;
  const uid = textOf(id);
  // AsyncFlow labels every task with its default backend, wherever the task ran.
  const labelled = textOf(backend) && `${textOf(backend)} (unverified)`;
  const said = textOf(status)?.toLowerCase() ?? "";
  const failed = said === "failed" || span.status?.code === SpanStatusCode.ERROR;
  return {
    kind,
    name: textOf(executable) ?? span.name,
    uid,
    backend: kind === "task" ? (placed.get(uid) ?? labelled) : undefined,
    state:
      span.end === undefined
        ? "running"
        : said.startsWith("cancel")
          ? "cancelled"
          : failed
            ? "failed"
            : "done",
    starts: [span.at],
  };
}

/** What a failed span says of its error: in `event` if it is given, else in its last exception and its status. */
export function errorOf(
  span: ForeignSpan,
  event = span.events?.findLast(({ name }) => name === "exception"),
): ErrorNode {
  const type =
    event?.attributes["exception.type"] ?? span.attributes["error.type"] ?? span.attributes.error_type;
  return {
    $: "error",
    lineage: [],
    name: textOf(type) ?? "Error",
    message:
      textOf(event?.attributes["exception.message"]) ?? span.status?.message ?? "no message in the trace",
    stack: textOf(event?.attributes["exception.stacktrace"]) ?? null,
    entries: [],
    hidden: [],
  };
}
