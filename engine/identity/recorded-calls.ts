import { declaredVersions } from "../flow/definitions.ts";
import type { Encoded } from "../values/encoded.ts";
import { canonical } from "../values/hash.ts";
import type { Call, Fingerprint, Version } from "../flow/call.ts";
import type { Entry, Sample } from "./entry.ts";
import {
  cycleFingerprint,
  fingerprintText,
  labelOf,
  ownerFingerprint,
  rootKey,
  splitKey,
  stemOf,
  taskFingerprint,
} from "./keys/fingerprint.ts";
import type { History } from "./history.ts";

/** The arguments of all the owners around a call, and its own. Work "was made for" the owners of that context. */
export function contextWithin(
  outer: string,
  { name, fingerprint }: Pick<Call, "name" | "fingerprint">,
): string {
  return `${outer}${JSON.stringify(name)}${fingerprintText(fingerprint)}/`;
}

/** Works out, from what was recorded of a call, the parts of its identity that were not. */
export class RecordedCalls {
  private readonly contexts = new Map<Entry, string>();
  private readonly versions = new Map<Sample, Map<Version, boolean>>();
  private wanted: Set<Sample | undefined> | undefined;

  constructor(private readonly history: History) {}

  argsOf({ args = [] }: Entry): Encoded {
    return this.history.values.get(args);
  }

  fingerprintOf(entry: Entry): Fingerprint | undefined {
    if (entry.fingerprint || entry.start.format > 1 || entry.args === undefined) return entry.fingerprint;
    const { kind } = entry;
    const args = this.argsOf(entry);
    if (kind === "task" || kind === "action") entry.fingerprint = taskFingerprint(args);
    else if (kind === "cycle") entry.fingerprint = cycleFingerprint(args);
    else entry.fingerprint = ownerFingerprint(args, undefined, this.futuresOf(entry));
    return entry.fingerprint;
  }

  contextOf(entry: Entry | undefined): string {
    if (!entry) return "";
    const known = this.contexts.get(entry);
    if (known !== undefined) return known;
    const call = { name: entry.name, fingerprint: this.fingerprintOf(entry) };
    // An agent is the same wherever it was launched.
    const context = contextWithin(entry.kind === "service" ? "" : this.contextOf(entry.parent), call);
    this.contexts.set(entry, context);
    return context;
  }

  /** Whether the code's tasks of that name now have another `version` than this one had. */
  outdated({ name, sample }: Entry): boolean {
    const declared = declaredVersions(name);
    return (
      sample !== undefined && declared.length > 0 && !declared.some((version) => this.had(sample, version))
    );
  }

  /** Whether the run has so far used results of another `version` of this task. */
  replaces({ name, version }: Call): boolean {
    const others = this.history.samples.get(name)?.filter((sample) => !this.had(sample, version)) ?? [];
    if (others.length === 0) return false;
    this.wanted ??= new Set(
      [...this.history.byUid.values()].map((one) => (this.history.leftOut(one) ? undefined : one.sample)),
    );
    return others.some((sample) => this.wanted?.has(sample));
  }

  private had(sample: Sample, version: Version): boolean {
    const tried = this.versions.get(sample) ?? new Map<Version, boolean>();
    if (!tried.has(version)) {
      const { name, key, parent, place } = sample.entry;
      const args = canonical(this.history.values.get(sample.args), this.futuresOf(sample.entry));
      const stem = stemOf(parent?.key ?? rootKey(), place?.path, labelOf("task", name, version, args));
      this.versions.set(sample, tried.set(version, stem === splitKey(key)[0]));
    }
    return tried.get(version) === true;
  }

  private futuresOf({ dependencies = [] }: Entry): string[] {
    return dependencies.map((uid) => this.history.byUid.get(uid)?.key ?? "");
  }
}
