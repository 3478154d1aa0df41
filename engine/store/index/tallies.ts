// Counts that the first screen of a run shows. They are rows of their own, so that it never has to scan the work.
import type { WorkState } from "../../flow/events.ts";
import { isComponent, type WorkRow } from "../projection/rows.ts";

/** The list that shows a piece of work: its backend's, or for an action its service's. */
export type Lane = { backend: string } | { service: string };

export interface Tallies {
  /** By the backend's name. Services take no slot, so only `total` counts them. */
  backends: { total: number; pending: number; running: number; retried: number };
  /** By `laneKey`. */
  lanes: { total: number };
  /** Components, by their name. `first` is the uid of the first. */
  names: { name: string; first: string; count: number; ms: number } & Record<WorkState, number>;
  /** From one name to another that needs its result, or else was started by it. */
  links: { source: string; target: string; count: number; needs: number };
}

/** What of a row is counted. The projection changes rows in place, so this is kept to take the old counts back. */
export interface Counted extends Pick<
  WorkRow,
  "uid" | "kind" | "name" | "backend" | "state" | "owner" | "dependencies"
> {
  lane: string | null;
  retried: boolean;
  /** Over the attempts that have ended. */
  ran: number;
}

/** Gives the row to change, which starts as `empty`. */
export type TallyOf = <T extends keyof Tallies>(table: T, key: string, empty: Tallies[T]) => Tallies[T];

export function laneKey(lane: Lane): string {
  return "backend" in lane ? `backend ${lane.backend}` : lane.service;
}

export function countedOf(row: WorkRow): Counted {
  const { uid, kind, name, backend, state, owner, dependencies, service, history } = row;
  const onBackend = (kind === "task" || kind === "service") && backend !== null;
  const lane = onBackend ? laneKey({ backend }) : kind === "action" ? service : null;
  const ran = history.reduce((sum, { started, finished }) => sum + ((finished ?? started) - started), 0);
  return { uid, kind, name, backend, state, owner, dependencies, lane, retried: history.length > 1, ran };
}

/** `nameOf` gives the name of other work, by its uid. */
export function recount(
  before: Counted | undefined,
  after: Counted,
  tallyOf: TallyOf,
  nameOf: (uid: string) => string | undefined,
): void {
  if (before) count(before, -1, tallyOf);
  count(after, 1, tallyOf);
  if (before?.owner === after.owner && before.dependencies === after.dependencies) return;
  if (before) link(before, -1, tallyOf, nameOf);
  link(after, 1, tallyOf, nameOf);
}

function count(
  { uid, kind, name, backend, lane, state, retried, ran }: Counted,
  sign: number,
  tallyOf: TallyOf,
): void {
  if (lane !== null) tallyOf("lanes", lane, { total: 0 }).total += sign;
  if (backend !== null) {
    const tally = tallyOf("backends", backend, { total: 0, pending: 0, running: 0, retried: 0 });
    tally.total += sign;
    if (kind === "task" && (state === "pending" || state === "running")) tally[state] += sign;
    if (kind === "task" && retried) tally.retried += sign;
  }
  if (!isComponent({ kind })) return;
  // oxfmt-ignore
  const tally = tallyOf("names", name, { name, first: uid, count: 0, ms: 0, pending: 0, running: 0, done: 0, failed: 0, cancelled: 0 });
  tally.count += sign;
  tally[state] += sign;
  tally.ms += sign * ran;
}

function link(
  work: Counted,
  sign: number,
  tallyOf: TallyOf,
  nameOf: (uid: string) => string | undefined,
): void {
  if (!isComponent(work)) return;
  const add = (uid: string, needs: number): void => {
    const [source, target] = [nameOf(uid), work.name];
    if (source === undefined) return;
    const tally = tallyOf("links", JSON.stringify([source, target]), { source, target, count: 0, needs: 0 });
    tally.count += sign;
    tally.needs += needs;
  };
  for (const uid of work.dependencies) add(uid, sign);
  if (work.owner !== null) add(work.owner, 0);
}
