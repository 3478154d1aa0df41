// The rules that no agent can overrule.
import type { Advice } from "./model.ts";
import type { Settings } from "./settings.ts";

interface Progress {
  uncertainty: number;
  spent: number;
  cycle: number;
}

function hardStop({ uncertainty, spent }: Progress, { threshold, budget }: Settings): string | undefined {
  if (uncertainty <= threshold) return "scientific uncertainty goal reached";
  return spent >= budget ? "simulation budget exhausted" : undefined;
}

export function stopReason(progress: Progress, settings: Settings): string | undefined {
  const lastCycle = progress.cycle >= settings.maxCycles;
  return hardStop(progress, settings) ?? (lastCycle ? "maximum cycles reached" : undefined);
}

export function supervisorStatus(advice: Advice, progress: Progress, settings: Settings): string {
  if (hardStop(progress, settings))
    return advice === "stop" ? "supervisor agrees with hard stop" : "hard stop overrides supervisor";
  return advice === "stop"
    ? "premature agent stop rejected by hard policy"
    : "supervisor recommendation accepted";
}
