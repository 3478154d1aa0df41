import { unshare, type Encoded } from "../values/encoded.ts";
import { canonical } from "../values/hash.ts";
import type { Replay } from "./replay.ts";

/**
 * Whether an answer that came with a resume is for the first of these questions. It was given to the one that the run
 * showed. With nothing changed the same cycle's is that one, even if it reads otherwise, as with a clock in it.
 */
export function isAnswerFor(
  { history, epoch, ran }: Replay,
  cycle: number | null,
  questions: Encoded,
): boolean {
  const { question: shown, values, starts } = history;
  if (shown?.value === undefined) return true;
  const first = (all: Encoded): string => canonical((unshare(all) as Encoded[])[0] ?? null);
  if (first(values.get(shown.value)) === first(questions)) return true;
  return shown.cycle === cycle && ran === 0 && epoch === starts.latest.epoch;
}
