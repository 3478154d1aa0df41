// A graph with a store is sent one turn after another, and each turn is killed until it is done.
import { expect } from "vitest";
import { expectedChat } from "./expected.ts";
import { checkCalls } from "./log.ts";
import type { Trial } from "./trial.ts";

const TURNS = 3;
const LINES_PER_KILL = 3;

export async function conversationTrial(trial: Trial): Promise<void> {
  const said = Array.from({ length: TURNS }, () => trial.random.between(1, 1e6));
  let args = trial.run("chat", { say: said[0] });
  for (;;) {
    const outcome = await trial.disturb(args, LINES_PER_KILL);
    args = ["resume", trial.id!];
    if (outcome?.status !== "done") continue;
    // A send that was killed before it recorded its turn is made again, as its user would.
    const turns = trial.home.journal(trial.id!).findLast(({ t }) => t === "turn")?.number ?? 1;
    const { result, calls } = expectedChat(said.slice(0, turns));
    expect(outcome.result, `the result of turn ${turns}`).toEqual(result);
    checkCalls(trial.log(), calls);
    if (turns === TURNS) break;
    args = ["send", trial.id!, "--say", String(said[turns])];
  }
  const { store } = await trial.home.json("show", trial.id!);
  const items = Object.fromEntries(store.map(({ key, value }) => [key, value]));
  expect(items, "the store").toEqual(expectedChat(said).store);
}
