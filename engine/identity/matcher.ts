import { now } from "../system/clock.ts";
import type { Place } from "../flow/events.ts";
import type { Call } from "../flow/call.ts";
import { ReplayClaim } from "./claim.ts";
import { argumentDifferences } from "./differences.ts";
import { stands, titleOf, type Entry } from "./entry.ts";
import { afterText, splitKey } from "./keys/fingerprint.ts";
import { Namesakes } from "./namesakes.ts";
import type { Replay } from "./replay.ts";
import { Sharing } from "./sharing.ts";

/** One call, as it is looked for. */
interface Search {
  caller: ReplayClaim;
  call: Call;
  key: string;
  ordinal: number;
  place: Place | undefined;
  namesakes: Namesakes | undefined;
}

/** Finds the recorded work for a call: by its arguments at any ordinal, and only then by its ordinal. */
export class Matcher {
  private readonly namesakes = new Map<string, Namesakes>();
  private readonly sharing: Sharing;
  /** For each entry that was kept for other arguments, how those differ. */
  private readonly differences = new Map<Entry, string>();

  constructor(private readonly replay: Replay) {
    this.sharing = new Sharing(replay);
  }

  match(caller: ReplayClaim, call: Call, key: string, place: Place | undefined): ReplayClaim {
    const [stem, ordinal] = splitKey(key);
    const entries = this.replay.history.byStem.get(stem);
    const search: Search = { caller, call, key, ordinal, place, namesakes: undefined };
    const claim = entries ? this.among(entries, stem, search) : this.fresh(search);
    if (!caller.byAgent) this.replay.catchUp.calls++;
    this.sharing.present(claim);
    if (call.kind === "service") this.replay.agents.launched(claim, entries ?? []);
    if (call.kind === "action") this.replay.agents.called(claim, call);
    return claim;
  }

  private among(entries: Entry[], stem: string, search: Search): ReplayClaim {
    const { history, calls } = this.replay;
    const { caller, call } = search;
    const [only] = entries;
    // Most calls: the key says all, and one entry has it.
    if (only && entries.length === 1 && !only.use && !call.fingerprint && !calls.fingerprintOf(only)) {
      if (this.sharing.owns(caller, only)) return this.take(search, only);
    }
    const namesakes = this.namesakes.get(stem) ?? new Namesakes(entries, history, calls);
    this.namesakes.set(stem, namesakes);
    search.namesakes = namesakes;
    const latest = (entry: Entry): boolean => history.byUid.get(entry.uid) === entry;
    const sound = (entry: Entry): boolean => latest(entry) && !history.mixed.has(entry.uid);
    const fitting =
      namesakes.fitting(call.fingerprint, (entry) => sound(entry) && this.sharing.owns(caller, entry)) ??
      namesakes.fitting(call.fingerprint, (entry) => sound(entry) && this.sharing.lends(entry, caller));
    if (fitting) return this.take(search, fitting);
    const given = namesakes.reclaim(call.fingerprint);
    if (given) return this.reclaim(search, given);
    if (call.kind === "cycle") search.key = namesakes.keyOfForerunner(call.fingerprint, search.key);
    const former = namesakes.fitting(call.fingerprint, (entry) => !latest(entry));
    const atOrdinal = namesakes
      .at(search.ordinal)
      .filter((one) => !one.use && this.sharing.owns(caller, one));
    if (!former || former.uid === atOrdinal[0]?.uid) return this.byOrdinal(search, atOrdinal);
    const claim = this.fresh(search, former.key);
    former.use = claim;
    return claim;
  }

  private byOrdinal(search: Search, candidates: Entry[]): ReplayClaim {
    const { caller, call, namesakes } = search;
    const { history, calls, changes, settings } = this.replay;
    const { version, classes } = call.fingerprint ?? {};
    const wanted = candidates.filter((one) => !one.orphaned || one.kind === "block");
    // A cycle that went on from another state of its thread is never kept, whatever the policy.
    const replaced = ({ fingerprint }: Entry): boolean =>
      fingerprint?.version !== version || afterText(fingerprint) !== afterText(call.fingerprint);
    const entry = wanted.find((one) => !replaced(one) && one.fingerprint?.classes === classes);
    if (!entry) {
      const raised = wanted.some(replaced);
      return Object.assign(this.fresh(search), raised ? { anew: "replaced" } : {});
    }
    const { kind, uid, submitted } = entry;
    if (kind === "block" || (kind === "cycle" && !stands(entry) && !history.cycles.has(uid))) {
      // All of its code runs again, so nothing is taken that does not fit.
      namesakes?.give(entry);
      return this.take(search, entry);
    }
    const follows = (anew: string): boolean => (caller.seen.get(anew) ?? -1) > submitted;
    const verdict = changes.verdict(entry, "arguments");
    if (follows("replaced") || ((kind === "task" || kind === "action") && !stands(entry)))
      return this.fresh(search);
    // What follows a failure that is now a success is most likely an item that was skipped, with nothing in common.
    if (follows("retried")) return Object.assign(this.fresh(search), { borrows: false });
    if (verdict === "rerun") return this.fresh(search);
    const difference = argumentDifferences(calls.argsOf(entry), entry.fingerprint, call);
    const text = `The ${titleOf(entry)} was recorded with other arguments: ${difference}.`;
    if (kind === "cycle") settings.kept(entry);
    changes.report(verdict, { uid, cause: "arguments", text });
    this.differences.set(entry, difference);
    namesakes?.give(entry);
    return this.take(search, entry);
  }

  /** The call whose own work has gone to another. */
  private reclaim(search: Search, entry: Entry): ReplayClaim {
    const difference = this.differences.get(entry);
    if (difference === undefined) return this.fresh(search, entry.key);
    const { changes } = this.replay;
    const text = `The ${titleOf(entry)} was taken for a call with other arguments (${difference}), and is now asked for with its own.`;
    changes.report(changes.verdict(entry, "arguments", true), { uid: entry.uid, cause: "arguments", text });
    const { ending } = entry.use as ReplayClaim;
    if (!ending || entry.kind === "action") return this.fresh(search);
    return Object.assign(this.claim(search, entry.uid, entry.key, entry), { ending });
  }

  private take(search: Search, entry: Entry): ReplayClaim {
    const { caller, call, ordinal, place } = search;
    const { history, calls, review } = this.replay;
    const { uid, kind } = entry;
    const stateful = kind === "service" || history.cycles.has(uid);
    const claim = this.claim(search, uid, entry.key, entry, stateful ? entry : call);
    if (stateful) claim.kept = { args: calls.argsOf(entry), fingerprint: entry.fingerprint };
    this.sharing.taken(entry, caller);
    entry.use = claim;
    const owner = caller.uid || null;
    const placed = kind === "cycle" ? undefined : place;
    const elsewhere =
      (entry.owner !== undefined && entry.owner !== owner) || (placed && placed.step !== entry.place?.step);
    if (elsewhere || entry.orphaned || entry.ordinal !== ordinal)
      this.replay.amend({ t: "moved", at: now(), uid, owner, ordinal, place: placed });
    review.decide(claim, entry, call);
    return claim;
  }

  /** `key` is that of recorded work whose tasks were made for this very call. */
  private fresh(search: Search, key = search.key): ReplayClaim {
    const { call } = search;
    const claim = this.claim(search, this.replay.host.nextUid(call.kind), key, undefined);
    if (call.kind === "task" && this.replay.calls.replaces(call)) claim.anew = "replaced";
    return claim;
  }

  private claim(
    { caller, call, place, namesakes }: Search,
    uid: string,
    key: string,
    entry: Entry | undefined,
    { fingerprint }: Pick<Call, "fingerprint"> = call,
  ): ReplayClaim {
    const { kind, name, service } = call;
    const claim = new ReplayClaim(
      this.replay,
      caller,
      { kind, name, service, fingerprint },
      place,
      uid,
      key,
      entry,
    );
    claim.sharesKey = namesakes?.sharesKey(key, uid) ?? false;
    return claim;
  }
}
