import path from "node:path";
import type { PastEnding } from "../flow/past.ts";
import { InputError } from "../system/input-error.ts";
import type { Change } from "../store/journal/replay-records.ts";
import { isSimple } from "../values/encoded.ts";
import type { Call } from "../flow/call.ts";
import type { ReplayClaim } from "./claim.ts";
import type { Content } from "./contents.ts";
import { Discard } from "./discards.ts";
import { stands, titleOf, type Entry } from "./entry.ts";
import { adviceOnMissingFile, makersOfMissingFiles } from "./missing-files.ts";
import type { Replay } from "./replay.ts";

interface Misfit extends Content {
  cause: Change["cause"];
  /** What follows the inner work's title in a sentence. Without it, the work runs anew whatever the policy. */
  reason?: string;
}

/** Decides whether the outcome of matched work stands, with all that lies inside it. */
export class Review {
  constructor(private readonly replay: Replay) {}

  decide(claim: ReplayClaim, entry: Entry, call: Call): void {
    const { history, agents } = this.replay;
    const { kind, state, uid } = entry;
    if (kind === "block" || kind === "service") return;
    const unfinished = !stands(entry) && history.cycles.has(uid);
    const current = this.followsItsDependencies(entry, call) && !agents.mustReadAgain(entry, claim);
    if (stands(entry) && current) claim.ending = this.endingOf(entry);
    // Most work is a task that has called nothing, takes the place of no other, and whose result can name no file.
    const plain = kind === "task" && !history.hasChildren(entry) && !entry.anew && isSimple(entry.value);
    if (!plain && (claim.ending || unfinished)) this.keepContents(claim, entry, unfinished);
    if (entry.discarded) claim.decline("replaced");
    else if (claim.ending || state === undefined || state === "cancelled") claim.anew = entry.anew;
    else claim.anew = "retried";
  }

  /** What stands with the work is checked too, and what then remains counts as the claim's own doing. */
  private keepContents(claim: ReplayClaim, entry: Entry, unfinished: boolean): void {
    const { contents, changes } = this.replay;
    const standing = [{ entry, step: undefined }, ...contents.of(entry, !unfinished)];
    this.examine(claim, entry, standing);
    const remaining = entry.discarded ? [...contents.of(entry, false)] : standing;
    for (const { entry: inner } of remaining)
      if (inner.anew && stands(inner)) claim.see(inner.anew, inner.order);
    claim.actions = remaining.map((one) => one.entry).filter((one) => one.kind === "action" && stands(one));
    claim.revocable = claim.actions.some((action) => changes.verdict(action, "agent") === "rerun");
    const last = claim.actions.reduce<Entry | undefined>(
      (a, b) => (a && a.order > b.order ? a : b),
      undefined,
    );
    if (!claim.ending && last) claim.turn = { group: last.group, order: last.order };
  }

  private examine(claim: ReplayClaim, entry: Entry, standing: Content[]): void {
    const { history, changes, settings } = this.replay;
    const misfits = standing.flatMap((content) => this.misfitOf(content, entry, claim) ?? []);
    const missing = makersOfMissingFiles(history, entry, standing, claim.ending !== undefined);
    const anew = [
      ...misfits.filter(
        ({ entry: inner, cause, reason }) => !reason || changes.verdict(inner, cause) === "rerun",
      ),
      ...missing.filter(({ entry: maker }) => changes.verdict(maker, "file") === "rerun"),
    ];
    if (anew.length > 0) {
      const discard = new Discard(history);
      for (const { step } of anew) discard.add(entry, step);
      claim.ending = undefined;
      this.replay.agents.discard(discard);
    }
    for (const { entry: inner } of standing)
      if (inner.kind === "cycle" && history.cycles.has(inner.uid)) settings.kept(inner);
    if (anew.length > 0) return;
    for (const { entry: inner, cause, reason } of misfits) {
      const subject =
        inner === entry
          ? titleOf(entry)
          : `${titleOf(entry)} has ended with the ${titleOf(inner)} inside it, which`;
      changes.report(changes.verdict(inner, cause), {
        uid: entry.uid,
        cause,
        text: `The ${subject} ${reason}.`,
      });
    }
    for (const { entry: maker, file } of missing) {
      const what = `${file.folder ? "folder" : "file"} ${file.name}`;
      const text = `The ${what}, which the ${titleOf(maker)} gave, is missing: ${path.join(history.values.files.dir, file.path)}.`;
      const advice = adviceOnMissingFile(history.header.id, maker);
      changes.report(changes.verdict(maker, "file", true), { uid: maker.uid, cause: "file", text }, advice);
    }
  }

  private misfitOf(content: Content, outer: Entry, claim: ReplayClaim): Misfit | undefined {
    const { history, calls, agents, settings, beginning } = this.replay;
    const { entry } = content;
    if (entry.kind === "cycle" && settings.rerun(entry)) return { ...content, cause: "settings" };
    if (entry.kind === "action" && entry !== outer && agents.replaced(entry, outer))
      return { ...content, cause: "agent" };
    if (entry.kind === "action" && agents.outOfTurn(entry, claim))
      return { ...content, cause: "agent", reason: "read its agent before a change that now comes first" };
    if (entry === outer || entry.kind === "block") return undefined;
    if (entry.again === "asked")
      return { ...content, cause: "failure", reason: "failed, and is not tried again" };
    if (entry.again === "surroundings")
      return {
        ...content,
        cause: "failure",
        reason: "was refused or met a full disk, and is not tried again",
      };
    // With the same source, another version can only be one that `with` gives in code that has not run.
    if (calls.outdated(entry) && history.starts.sourcesChanged(entry.start, beginning))
      return { ...content, cause: "version", reason: "now has another version" };
    return undefined;
  }

  /** Its dependencies' keys are in its own, but other work may have had those keys, or given other results. */
  private followsItsDependencies({ dependencies = [], state, order }: Entry, call: Call): boolean {
    return call.dependencies.every(({ uid }, index) => {
      const dependency = this.replay.history.byUid.get(uid);
      if (uid.startsWith("block.")) return true;
      return uid === dependencies[index] && (state !== "done" || (dependency?.order ?? 0) < order);
    });
  }

  /** Nothing for a task whose stored result is lost: running it again is the one way to go on. */
  private endingOf({ kind, state = "done", value, group, order, inputs }: Entry): PastEnding | undefined {
    try {
      return { state, value: this.replay.history.values.get(value), group, order, inputs };
    } catch (error) {
      if (kind === "task" && error instanceof InputError) return undefined;
      throw error;
    }
  }
}
