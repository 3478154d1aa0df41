// The cache of the host's answers, and when to ask again. A question has one call under way at a time, however many
// panes ask it, and rests for as long as its last call took. So a fast run cannot flood a slow window or a busy host.
import { QueryClient, type QueryKey } from "@tanstack/react-query";
import type { Queries } from "../../engine/host/protocol.ts";
import { host, onChanges, useConnection } from "./connection.ts";

const MIN_REST_MS = 40;
const MAX_REST_MS = 1000;
/** A pane that appears takes an answer this young without asking again. */
const FRESH_MS = 1000;
/** How long a prefetched answer waits for its pane. Any other goes with the last pane that shows it. */
const PREFETCH_KEPT_MS = 10_000;

/** With a version, changes of its runs do not make it ask again. */
export type Question = [method: keyof Queries, args: unknown[] | null, version: string | null];

export interface Answer<T> {
  data?: T | undefined;
  error?: string | undefined;
}

export const queryClient = new QueryClient({
  // The host is on loopback, so the browser's idea of being online does not matter.
  defaultOptions: { queries: { queryFn: ask, networkMode: "always", gcTime: 0, staleTime: FRESH_MS } },
});

const costs = new WeakMap<QueryKey, number>();
const awaitingRefresh = new Set<QueryKey>();

async function ask({ queryKey }: { queryKey: QueryKey }): Promise<Answer<unknown>> {
  const [method, args] = queryKey as Question;
  const began = performance.now();
  const answer = await host.$callRaw({ method, args: args ?? [] }).then(
    (data) => ({ data }),
    (error: Error) => ({ error: error.message }),
  );
  costs.set(queryKey, performance.now() - began);
  return answer;
}

/** Asks ahead of the pane that will, whose code may still be loading. */
export function prefetch<M extends keyof Queries>(method: M, args: Parameters<Queries[M]>): void {
  queryClient.query({ queryKey: [method, args, null], gcTime: PREFETCH_KEPT_MS }).catch(() => {});
}

/** `queryKey` is the cache's own array, and not a copy. */
export function restMs({ queryKey }: { queryKey: QueryKey }): number {
  return Math.min(MAX_REST_MS, Math.max(MIN_REST_MS, costs.get(queryKey) ?? 0));
}

/** Resolves when the call under way has ended, and the question has had its rest since its last answer. */
export async function rested(queryKey: QueryKey, maxMs: number): Promise<void> {
  const query = queryClient.getQueryCache().find({ queryKey });
  if (!query) return;
  await query.promise?.catch(() => {});
  const rest = Math.min(maxMs, restMs(query));
  const left = Math.min(rest, query.state.dataUpdatedAt + rest - Date.now());
  if (left > 0) await new Promise((resolve) => setTimeout(resolve, left));
}

onChanges(({ list, runs }) => {
  for (const query of queryClient.getQueryCache().getAll()) {
    const { queryKey } = query;
    const [method, args, version] = queryKey as Question;
    const touched = method === "runs" ? list : runs.some((id) => args?.includes(id));
    if (!touched || version !== null || awaitingRefresh.has(queryKey)) continue;
    awaitingRefresh.add(queryKey);
    // A new host may still be reading its runs, so the prefetched list is kept current while the app loads.
    const refetchType = method === "runs" ? "all" : "active";
    // A prefetched call's time is mostly that of the page's own start.
    const maxRestMs = query.isActive() ? MAX_REST_MS : MIN_REST_MS;
    // A call that is under way may have missed the change, so another follows it.
    void rested(queryKey, maxRestMs).then(() => {
      awaitingRefresh.delete(queryKey);
      return queryClient.invalidateQueries({ queryKey, exact: true, refetchType }, { cancelRefetch: false });
    });
  }
});

// Without a connection the last answers stay on the screen. Each is asked for again when it returns.
useConnection.subscribe(({ state }) => {
  if (state !== "lost") return;
  void queryClient.cancelQueries();
  void queryClient.invalidateQueries({ refetchType: "none" });
});
