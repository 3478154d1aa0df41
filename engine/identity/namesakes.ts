import { append, type Entry } from "./entry.ts";
import { afterText, configDifferences, fingerprintText } from "./keys/fingerprint.ts";
import type { Fingerprint } from "../flow/call.ts";
import type { History } from "./history.ts";
import type { RecordedCalls } from "./recorded-calls.ts";

/** The recorded calls whose keys have one stem: they differ only in ordinal, fingerprint or owner. */
export class Namesakes {
  private readonly byFingerprint = new Map<string, Entry[]>();
  private readonly byOrdinal = new Map<number, Entry[]>();
  /** For each list in `byFingerprint`, how many at its front are in use. */
  private readonly used = new Map<string, number>();
  /** Those that were given to a call with other arguments. */
  private readonly given = new Map<string, Entry[]>();
  /** By key, the uid that had it first. */
  private readonly firstHolders = new Map<string, string>();

  /** Cycles by their input, whatever their version. */
  private readonly byInput = new Map<string | undefined, Entry[]>();

  constructor(entries: Entry[], history: History, calls: RecordedCalls) {
    // A block is kept under each of the arguments that it has had, since it owns tasks that were made for each.
    const current = entries.filter(
      (entry) => entry.kind === "block" || history.byUid.get(entry.uid) === entry,
    );
    const distinct = new Map<string, Entry>();
    for (const entry of current) {
      const { key, ordinal, owner, parent } = entry;
      const print = fingerprintText(calls.fingerprintOf(entry));
      // A later attempt of the owner has made the same call again, and its outcome is the one that counts.
      distinct.set(`${key} ${ordinal} ${owner} ${print} ${calls.contextOf(parent)}`, entry);
    }
    for (const { key, uid } of entries.toReversed()) this.firstHolders.set(key, uid);
    for (const entry of distinct.values()) {
      append(this.byFingerprint, indexOf(entry.fingerprint), entry);
      if (entry.kind === "cycle") append(this.byInput, entry.fingerprint?.args, entry);
      if (history.byUid.get(entry.uid) === entry) append(this.byOrdinal, entry.ordinal, entry);
    }
    // One of several identical calls that has run again comes later in the journal, and must keep its place.
    for (const alike of this.byFingerprint.values())
      alike.sort((a, b) => Number(a.orphaned) - Number(b.orphaned) || a.ordinal - b.ordinal);
  }

  /** The first that is not yet in use, was called just so, and passes the test. */
  fitting(asked: Fingerprint | undefined, test: (entry: Entry) => boolean): Entry | undefined {
    const index = indexOf(asked);
    const entries = this.byFingerprint.get(index) ?? [];
    let at = this.used.get(index) ?? 0;
    while (entries[at]?.use) at++;
    this.used.set(index, at);
    for (; at < entries.length; at++) {
      const entry = entries[at] as Entry;
      if (!entry.use && sameConfig(entry, asked) && test(entry)) return entry;
    }
    return undefined;
  }

  /**
   * For a cycle that cannot have the one that was recorded with its arguments, such as one of another version.
   * Its tasks were made under that one's key, and those that still fit are found only under the same.
   */
  keyOfForerunner(asked: Fingerprint | undefined, own: string): string {
    const alike = this.byInput.get(asked?.args)?.filter((entry) => sameConfig(entry, asked)) ?? [];
    const keys = new Set(alike.map(({ key }) => key));
    // Among cycles that are all alike, the ordinal is what tells them apart.
    return keys.size === 1 && !alike.some(({ use }) => use) ? (alike[0]?.key ?? own) : own;
  }

  /** The latest first. */
  at(ordinal: number): Entry[] {
    return this.byOrdinal.get(ordinal)?.toReversed() ?? [];
  }

  give(entry: Entry): void {
    append(this.given, indexOf(entry.fingerprint), entry);
  }

  /** One that was called just so, and has been given to another call. Each is found once. */
  reclaim(asked: Fingerprint | undefined): Entry | undefined {
    const entries = this.given.get(indexOf(asked)) ?? [];
    const at = entries.findIndex((entry) => sameConfig(entry, asked));
    return at === -1 ? undefined : entries.splice(at, 1)[0];
  }

  sharesKey(key: string, uid: string): boolean {
    return (this.firstHolders.get(key) ?? uid) !== uid;
  }
}

/** Without the config, which a cycle of format 1 matches whatever it is. */
function indexOf(print: Fingerprint | undefined): string {
  return print ? `${print.args}${JSON.stringify(print.version ?? null)}${afterText(print)}` : "";
}

function sameConfig({ fingerprint }: Entry, asked: Fingerprint | undefined): boolean {
  return configDifferences(fingerprint, asked).length === 0;
}
