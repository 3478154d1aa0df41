// Completes the notes of one worker: "Notes" in docs/protocol.md.
//
// A worker makes up its ids and may not know whose code it runs. Here a span gets its owner's as its parent, and
// in replayed code the id that it had the first time. So every id that the worker mentions must pass through here.
import type { Note, Scope } from "../flow/scope.ts";
import { spanIdOf } from "../flow/uid.ts";
import { unshare, type Encoded } from "../values/encoded.ts";
import { toJson } from "../values/inspect.ts";
import { CallSpan, modelOpening, toolOpening, type ModelCall, type ToolCall } from "./call-span.ts";
import { stableId } from "./ids.ts";
import type { ModelResult } from "./langchain-messages.ts";
import type { LogRecord, SpanRecord } from "./records.ts";

type SpanNote = Omit<SpanRecord, "owner" | "parent"> & { parent?: string | undefined };

/** One event of a call of a model or a tool. */
export interface LangChainNote {
  t: "langchain";
  event: "model" | "tool" | "text" | "answer" | "result" | "error";
  id: string;
  at: number;
  parent?: string;
  data: Encoded;
}

export class WorkerNotes {
  /** Only the ids that differ. They outlast their spans, since work that a span started may go on after it. */
  private readonly ids = new Map<string, string>();
  private readonly calls = new Map<string, CallSpan>();

  /** The recorded id of one of the worker's spans. */
  spanOf(id: string | undefined): string | undefined {
    return id === undefined ? undefined : this.recorded(id);
  }

  record(scope: Scope | undefined, note: Note | LangChainNote): void {
    if (note.t === "langchain") return this.call(scope, note);
    if (!scope) return;
    if (note.t === "span") return scope.note(this.span(scope, note as SpanNote));
    scope.note(note.t === "log" ? this.log(scope, note as LogRecord) : note);
  }

  private recorded(id: string): string {
    return this.ids.get(id) ?? this.calls.get(id)?.id ?? id;
  }

  private parentOf(scope: Scope, parent: string | undefined): string {
    return this.spanOf(parent) ?? spanIdOf(scope.run.spanPrefix, scope.uid);
  }

  private span(scope: Scope, note: SpanNote): SpanNote {
    const stable = note.end === undefined ? stableId(scope, "span") : undefined;
    if (stable) this.ids.set(note.id, stable);
    const span = { ...note, id: this.recorded(note.id), parent: this.parentOf(scope, note.parent) };
    if (note.links) span.links = note.links.map((link) => ({ ...link, spanId: this.recorded(link.spanId) }));
    return span;
  }

  private log(scope: Scope, note: LogRecord): LogRecord {
    return { ...note, id: stableId(scope, "log") ?? note.id, span: note.span && this.recorded(note.span) };
  }

  private call(scope: Scope | undefined, { event, id, at, parent, data }: LangChainNote): void {
    const plain = (): unknown => toJson(unshare(data));
    if (event === "model" || event === "tool") {
      if (!scope) return;
      const opening =
        event === "model"
          ? modelOpening(plain() as ModelCall)
          : toolOpening(scope, unshare(data) as unknown as ToolCall);
      this.calls.set(id, new CallSpan(scope, opening, this.parentOf(scope, parent), at));
      return;
    }
    const call = this.calls.get(id);
    if (event === "text") return call?.streamed(data as string);
    this.calls.delete(id);
    if (event === "answer") call?.answered(plain() as ModelResult, at);
    else if (event === "result") call?.returned(data, at);
    else call?.failed(plain() as Error | null, at);
  }
}
