// After its first, an agent's states cross from its worker as patches. Each end keeps the one that was last sent.
import type { JobResult } from "../../flow/backend.ts";
import type { Encoded } from "../../values/encoded.ts";
import { findPatch } from "../../values/find-patch.ts";
import type { Patch } from "../../values/patch.ts";
import { Series } from "../../values/series.ts";

/** `statePatch` stands in for `agentState`. */
export type SentResult = JobResult & { statePatch?: Patch | undefined };

export class StateSender {
  private sent: Encoded | undefined;

  pack(result: JobResult): SentResult {
    const { sent } = this;
    const { agentState } = result;
    if (agentState === undefined) return result;
    this.sent = agentState;
    const statePatch = sent === undefined ? undefined : findPatch(sent, agentState);
    return statePatch ? { ...result, agentState: undefined, statePatch } : result;
  }
}

export class StateReceiver {
  private readonly states = new Series();

  unpack(result: SentResult): JobResult {
    const { agentState, statePatch } = result;
    const patch = agentState === undefined ? statePatch : { to: agentState };
    return patch ? { ...result, agentState: this.states.apply(patch) } : result;
  }
}
