import { digest } from "../values/hash.ts";
import type { ReplayClaim } from "./claim.ts";
import { stands, titleOf, type Entry } from "./entry.ts";
import type { Replay } from "./replay.ts";

/**
 * An owner whose arguments have changed takes the tasks that still fit from the owner that had its place. That is
 * right for a new budget. For another metal it may not be, which shows when the first one's own call comes too.
 */
export class Sharing {
  /** The contexts of the blocks and cycles that this replay has come to. */
  private readonly contexts = new Set<string>();
  /** By the context that they were made for: results that went to another, one for each that took any. */
  private readonly lent = new Map<string, Map<string, { entry: Entry; to: ReplayClaim }>>();

  constructor(private readonly replay: Replay) {}

  owns(caller: ReplayClaim, entry: Entry): boolean {
    return (entry.owner === undefined || (entry.owner ?? "") === caller.uid) && !this.reserved(entry, caller);
  }

  /** Whether work that another owner has can go to this one. */
  lends(entry: Entry, caller: ReplayClaim): boolean {
    const { history, calls, contents } = this.replay;
    const context = calls.contextOf(entry.parent);
    if (history.ownerOf(entry)?.use?.context === context || contents.kept(entry)) return false;
    if (context === caller.context) return true;
    if (!caller.borrows || this.reserved(entry, caller)) return false;
    // An action was made once, and would be missed if both owners counted it as theirs.
    const acts = [...contents.of(entry, true)].some((inner) => inner.entry.kind === "action");
    return (entry.kind === "task" || entry.kind === "cycle") && !acts;
  }

  taken(entry: Entry, to: ReplayClaim): void {
    if (!stands(entry)) return;
    for (const context of this.foreignContexts(entry, to)) {
      const takers = this.lent.get(context) ?? new Map<string, { entry: Entry; to: ReplayClaim }>();
      if (!takers.has(to.context)) this.lent.set(context, takers.set(to.context, { entry, to }));
    }
  }

  present(claim: ReplayClaim): void {
    const { call } = claim;
    if (call.kind !== "block" && call.kind !== "cycle") return;
    const { context } = claim;
    this.contexts.add(context);
    const takers = this.lent.get(context);
    const [first] = takers?.values() ?? [];
    if (!takers || !first) return;
    this.lent.delete(context);
    const { changes } = this.replay;
    const { entry, to } = first;
    const taker = titleOf({ ...to.call, uid: to.uid });
    const text = `The result of the ${titleOf(entry)} went to the ${taker}, but was recorded for a ${call.kind} with other arguments, which is asked for too. That is wrong if it depends on more than its own arguments.`;
    const apart = [...takers.keys()].map((other) => pairOf(context, other));
    changes.report(changes.verdict(entry, "shared"), { uid: entry.uid, cause: "shared", text, apart });
  }

  /** Whether it was made for another owner, of which it is known that the program still has it. */
  private reserved(entry: Entry, caller: ReplayClaim): boolean {
    const { apart } = this.replay.history;
    return this.foreignContexts(entry, caller).some(
      (context) =>
        this.contexts.has(context) || (apart.size > 0 && apart.has(pairOf(context, caller.context))),
    );
  }

  /** Those of the owners that it was made for, and that are not around this caller. */
  private foreignContexts({ parent }: Entry, caller: ReplayClaim): string[] {
    const contexts = [];
    for (let owner = parent; owner; owner = owner.parent) {
      const context = this.replay.calls.contextOf(owner);
      if (caller.context.startsWith(context)) break;
      contexts.push(context);
    }
    return contexts;
  }
}

function pairOf(madeFor: string, taker: string): string {
  return digest(`${madeFor}\n${taker}`);
}
