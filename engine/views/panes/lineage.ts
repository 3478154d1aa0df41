// How a piece of work came to be asked for: its owners, and the decision behind it.
//
// The record does not say where a value went. So a decision counts only if the code that asked for the work could
// have had its outcome, and a choice between several is marked as a guess.
import type { WorkKind } from "../../flow/events.ts";
import { decisionsBefore } from "../../store/index/queries.ts";
import type { IndexedRun } from "../../store/index/store.ts";
import { isCurrent } from "../../store/projection/current-steps.ts";
import type { DecisionRow, Placed, WorkRow } from "../../store/projection/rows.ts";
import { readable } from "../../store/projection/work-values.ts";
import { diff } from "../../values/diff.ts";
import type { Encoded } from "../../values/encoded.ts";
import { childrenOf, isContainer, shapeOf } from "../../values/shape.ts";
import type { DecisionEntry } from "./answers.ts";
import { decisionEntry, SLACK_MS } from "./decisions.ts";

const MAX_OWNERS = 100;
const MAX_SPANS = 50;
/** For each owner: how many of its own decisions are looked at, and how many of those below it. */
const MAX_CANDIDATES = 100;
/** How many parts of the arguments are held against a decision's value. */
const MAX_PARTS = 200;

/** `inside` is work that the decision itself asked for. `guess` is one of several that it may have followed. */
type Relation = "inside" | "follows" | "guess";

export interface Lineage {
  /** Outermost first. */
  owners: { uid: string; kind: WorkKind; name: string }[];
  decision: (DecisionEntry & { relation: Relation }) | null;
}

export function lineageOf(data: IndexedRun, uid: string): Lineage {
  const chain = chainOf(data, uid);
  const owners = chain.slice(1).map(({ uid: owner, kind, name }) => ({ uid: owner, kind, name }));
  owners.reverse();
  for (const [level, work] of chain.entries()) {
    const found = enclosing(data, work) ?? choose(data, candidates(data, work), chain.slice(0, level + 1));
    if (found) return { owners, decision: { ...decisionEntry(data, found[0]), relation: found[1] } };
  }
  return { owners, decision: null };
}

/** The work, and then its owners from the innermost. */
function chainOf({ tables }: IndexedRun, uid: string | null): WorkRow[] {
  const chain: WorkRow[] = [];
  const rowOf = (key: string | null): WorkRow | undefined => (key ? tables.get("work", key) : undefined);
  for (let row = rowOf(uid); row && chain.length <= MAX_OWNERS; row = rowOf(row.owner)) chain.push(row);
  return chain;
}

function enclosing({ tables }: IndexedRun, work: WorkRow): [DecisionRow, Relation] | undefined {
  let { span } = work;
  for (let depth = 0; span && depth < MAX_SPANS; depth++) {
    const decision = tables.get("decisions", span);
    if (decision) return [decision, "inside"];
    span = tables.get("spans", span)?.parent ?? null;
  }
  return undefined;
}

/** What the work's owner had decided by then, itself or through other work of its that had ended. */
function candidates(data: IndexedRun, work: WorkRow): DecisionRow[] {
  const { tables } = data;
  const reached = (decision: DecisionRow): boolean => {
    if (decision.finished === null || decision.finished > work.submitted + SLACK_MS) return false;
    if (!work.superseded && !isCurrent(tables, decision.owner, decision.step)) return false;
    if (decision.owner === work.owner) return !inParallelNodes(decision, work);
    const sibling = chainOf(data, decision.owner).find(({ owner }) => owner === work.owner);
    // The first ending, since a replay runs a block again and its work keeps its times.
    const ended = sibling?.history.find(({ state }) => state === "done")?.finished ?? sibling?.finished;
    return sibling !== undefined && (ended ?? Infinity) <= work.submitted && !inParallelNodes(sibling, work);
  };
  const all = decisionsBefore(tables, work, MAX_CANDIDATES).filter(reached);
  const inNode = all.filter(({ step, node }) => node !== null && step === work.step && node === work.node);
  return inNode.length > 0 ? inNode : all;
}

/** The nodes of one step do not see each other's writes. */
function inParallelNodes(a: Placed, b: Placed): boolean {
  const [ours, theirs] = [a, b].map(({ node }) => node?.split(":")[0]);
  return a.step !== null && a.step === b.step && ours !== theirs;
}

/** `asked` is the work and its owners, up to the one whose candidates these are. */
function choose(
  data: IndexedRun,
  found: DecisionRow[],
  asked: WorkRow[],
): [DecisionRow, Relation] | undefined {
  if (found.length === 0) return undefined;
  const { submitted } = asked.at(-1) as WorkRow;
  const late = ({ finished }: DecisionRow): number => Number((finished ?? 0) > submitted);
  const ranked = found.toSorted((a, b) => late(a) - late(b) || (b.finished ?? 0) - (a.finished ?? 0));
  const parts = partsOf(asked.map(({ args }) => readable(data, args)));
  const given = ranked.filter((decision) => {
    const value = outcomeOf(data, decision);
    return value !== undefined && parts.some((part) => diff(value, part).next().done);
  });
  const best = (given[0] ?? ranked[0]) as DecisionRow;
  // A number or a truth value may be among the arguments by chance.
  const telling =
    given.length === 1 && /list|record|string/.test(shapeOf(outcomeOf(data, best) ?? null).kind);
  return [best, telling || (found.length === 1 && !late(best)) ? "follows" : "guess"];
}

function outcomeOf(data: IndexedRun, { disposition, attempts, fallback }: DecisionRow): Encoded | undefined {
  const stored = disposition === "accepted" ? attempts.at(-1)?.value : fallback;
  return stored === undefined ? undefined : readable(data, stored);
}

/** What these hold, the outermost first. */
function partsOf(values: Encoded[]): Encoded[] {
  const parts = [...values];
  for (const part of parts) {
    const shape = shapeOf(part);
    if (isContainer(shape))
      parts.push(...childrenOf(shape, 0, MAX_PARTS - parts.length).map(([, child]) => child));
  }
  return parts.slice(values.length);
}
