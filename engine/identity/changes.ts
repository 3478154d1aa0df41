import { now } from "../system/clock.ts";
import type { Change, ChangeRecord } from "../store/journal/replay-records.ts";
import type { Entry } from "./entry.ts";

export const ON_CHANGE = ["stop", "keep", "rerun"] as const;

/** What a resume does when recorded work no longer fits. */
export type OnChange = (typeof ON_CHANGE)[number];

export interface Policy {
  /** As the command gave it. */
  onChange: OnChange | undefined;
  /** The campaign's own. It does not reach the part that a fork keeps, which the user has asked to keep. */
  preset: OnChange | undefined;
  /** Results are being discarded, and what they did to agents goes with them. */
  rerunning: boolean;
}

export class ReplayStopped extends Error {
  override readonly name = "ReplayStopped";
}

const ADVICE =
  "All that was recorded is kept. Resume with --on-change rerun to run anew what has changed, or with --on-change keep to use the record as it is.";

/** Decides what becomes of each change, and puts it on the record. */
export class Changes {
  private readonly named = new Set<string>();

  constructor(
    private readonly policy: Policy,
    private readonly record: (record: ChangeRecord) => void,
    private readonly halt: (error: ReplayStopped) => void,
  ) {}

  /** `proved` says that keeping the work is known to be wrong. */
  verdict({ start }: Entry, cause: Change["cause"], proved = false): OnChange {
    const { onChange, preset, rerunning } = this.policy;
    if (onChange) return onChange;
    if (rerunning && cause === "agent") return "rerun";
    return (start.inherited ? undefined : preset) ?? (proved ? "stop" : "keep");
  }

  isNamed(uid: string, cause: Change["cause"]): boolean {
    return this.named.has(`${uid} ${cause}`);
  }

  /** Names a change that is not run anew, once for each piece of work and cause. */
  report(verdict: OnChange, change: Omit<ChangeRecord, "t" | "at" | "verdict">, advice = ADVICE): void {
    if (verdict !== "stop" && this.isNamed(change.uid, change.cause)) return;
    this.named.add(`${change.uid} ${change.cause}`);
    this.record({ t: "change", at: now(), ...change, verdict: verdict === "stop" ? "stopped" : "kept" });
    if (verdict !== "stop") return;
    // No line of the user's code is to blame, and ours would only be noise.
    this.halt(Object.assign(new ReplayStopped(`${change.text}\n${advice}`), { stack: undefined }));
  }
}
