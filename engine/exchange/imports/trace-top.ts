// Which spans are the top of a trace, and so whether it has ended.
import { SpanKind } from "@opentelemetry/api";
import type { ForeignSpan } from "./signals.ts";
import { workOf } from "./span-work.ts";

/** `whole` is a file that is not known to lack anything. `stopped` is one that is, or a sender that has gone silent. */
export type Arrival = "arriving" | "stopped" | "whole";

export interface Top {
  /** The spans whose end is the trace's. None while its root is missing. */
  spans: ForeignSpan[];
  /** Nothing but the trace's shape says that their parent is in another program. */
  inferred: boolean;
}

/**
 * A span is sent when it ends, so a parent that is absent is either in another program or has not ended. Only in
 * the first case can the trace be over. `spans` are in the order of their starts.
 */
export function topOf(spans: ForeignSpan[], arrival: Arrival): Top {
  const roots = spans.filter(({ parent }) => parent === null);
  if (roots.length > 0) return { spans: roots, inferred: false };
  const ids = new Set<string | null>(spans.map(({ id }) => id));
  const orphans = spans.filter(({ parent }) => !ids.has(parent));
  if (orphans.every(hasRemoteParent)) return { spans: orphans, inferred: false };
  // A campaign that was killed leaves several spans with no parent, or one of its cycles or tasks.
  const holdsAll = (span: ForeignSpan): boolean =>
    orphans.length === 1 && spans.length > 1 && span.remoteParent === undefined && !workOf(span, new Map());
  const inferred = arrival === "whole" && orphans.every(holdsAll);
  return { spans: inferred ? orphans : [], inferred };
}

export function hasEnded({ spans }: Top): boolean {
  return spans.length > 0 && spans.every(({ end }) => end !== undefined);
}

function hasRemoteParent({ remoteParent, kind }: ForeignSpan): boolean {
  return remoteParent ?? [SpanKind.SERVER, SpanKind.CONSUMER].includes(kind);
}
