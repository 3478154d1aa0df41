import { hashKey, keepPreviousData, useQuery as useCachedQuery } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import type { Queries } from "../../engine/host/protocol.ts";
import { useConnection } from "./connection.ts";
import { queryClient, rested, restMs, type Answer, type Question } from "./query-client.ts";

const MAX_GESTURE_REST_MS = 150;

export interface Refresh {
  /** Ask again when this changes, and not at every change of the run. For answers that are costly. */
  version?: string | undefined;
  /** Also ask this long after each answer. */
  everyMs?: number | undefined;
}

/**
 * Asks the host, and asks again when a run among the arguments changes or the connection returns. Null
 * arguments ask nothing. An equal answer keeps its identity, so nothing is drawn again. The last answer stays
 * until the next has come: key the component by whatever must not linger.
 */
export function useQuery<M extends keyof Queries>(
  method: M,
  args: Parameters<Queries[M]> | null,
  { version, everyMs }: Refresh = {},
): Answer<Awaited<ReturnType<Queries[M]>>> {
  const connected = useConnection((connection) => connection.state === "open");
  const question = usePaced([method, args, version ?? null]);
  const { data: answer } = useCachedQuery<Answer<Awaited<ReturnType<Queries[M]>>>>(
    {
      queryKey: question,
      enabled: connected && question[1] !== null,
      placeholderData: keepPreviousData,
      refetchInterval: (query) => everyMs !== undefined && Math.max(everyMs, restMs(query)),
    },
    queryClient,
  );
  return (args && answer) ?? {};
}

/**
 * Gives a new question at once, unless the last is still unanswered. Then they belong to a gesture, such as a drag:
 * the last is answered and shown, the gesture's frames get the processor for a rest, and the newest is asked.
 */
function usePaced(wanted: Question): Question {
  const [asked, setAsked] = useState(wanted);
  const [waiting, setWaiting] = useState(false);
  if (!waiting && hashKey(asked) !== hashKey(wanted)) {
    const state = queryClient.getQueryState(asked);
    if (state?.status === "pending" && state.fetchStatus === "fetching") setWaiting(true);
    else setAsked(wanted);
  }
  useEffect(() => {
    if (waiting) void rested(asked, MAX_GESTURE_REST_MS).then(() => setWaiting(false));
  }, [waiting, asked]);
  return asked;
}
