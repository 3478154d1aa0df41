import { useEffect, useRef, useState } from "react";
import type { Queries } from "../../engine/host/protocol.ts";
import { host, onChanges, useConnection } from "./connection.ts";

/** After each answer a question rests for as long as it took, so that the host has time to read the journal. */
const MIN_REST_MS = 40;
const MAX_REST_MS = 1000;
const GESTURE_REST_MS = 150;

export interface Answer<T> {
  data?: T | undefined;
  error?: string | undefined;
}

export interface Refresh {
  /** Ask again when this changes, and not at every change of the run. For answers that are costly. */
  version?: string | undefined;
  /** Also ask this often. */
  everyMs?: number | undefined;
}

type Result<M extends keyof Queries> = Awaited<ReturnType<Queries[M]>>;

/**
 * Asks the host, and asks again when a run among the arguments changes or the connection returns. Null
 * arguments ask nothing. One call is under way at a time, so a fast run cannot flood a slow window, nor a fast
 * gesture the host. The last answer stays until the next has come: key the component by whatever must not linger.
 */
export function useQuery<M extends keyof Queries>(
  method: M,
  args: Parameters<Queries[M]> | null,
  { version, everyMs }: Refresh = {},
): Answer<Result<M>> {
  const [answer, setAnswer] = useState<Answer<Result<M>>>({});
  const connected = useConnection((connection) => connection.state === "open");
  const question = JSON.stringify(args);
  const underWay = useRef<Promise<unknown>>(undefined);

  useEffect(() => {
    const asked = JSON.parse(question) as unknown[] | null;
    if (!asked || !connected) return;
    let wanted = true;
    let busy = false;
    let stale = false;
    let last: string | undefined;
    const ask = async (): Promise<void> => {
      stale = true;
      if (busy) return;
      for (busy = true; stale && wanted;) {
        await underWay.current;
        if (!wanted) return;
        stale = false;
        const began = performance.now();
        const call = host.$callRaw({ method, args: asked }).then(
          (data) => ({ data: data as Result<M> }),
          (error: Error) => ({ error: error.message }),
        );
        // Arguments that change during a call belong to a gesture, whose frames need the processor too.
        underWay.current = call.then(async () => {
          if (!wanted) await sleep(Math.min(GESTURE_REST_MS, performance.now() - began));
        });
        const next = await call;
        // An equal answer keeps its identity, so nothing is drawn again.
        const text = JSON.stringify(next);
        // One whose arguments have changed meanwhile is still nearer to them than what is shown.
        if (text !== last && useConnection.getState().state === "open") setAnswer(next);
        last = text;
        const rest = Math.min(MAX_REST_MS, Math.max(MIN_REST_MS, performance.now() - began));
        await sleep(rest);
      }
      busy = false;
    };
    void ask();
    const timer = everyMs === undefined ? undefined : setInterval(() => void ask(), everyMs);
    const stopListening = onChanges(({ list, runs }) => {
      const touched = method === "runs" ? list : runs.some((id) => asked.includes(id));
      if (touched && version === undefined) void ask();
    });
    return () => {
      wanted = false;
      clearInterval(timer);
      stopListening();
    };
  }, [method, question, connected, version, everyMs]);

  return args ? answer : {};
}

function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
