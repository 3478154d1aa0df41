// What passes between the engine and a Python campaign's process: "Campaigns" in docs/protocol.md.
import type { FromWorker, ScopeCall, ScopeReply, ToWorker } from "../../backends/protocol/messages.ts";
import type { OutputStream } from "../../flow/output-files.ts";
import type { NodeAdmission, NodePlace, NodeStart } from "../../graphs/driver.ts";
import type { GraphStore } from "../../graphs/graph-store.ts";
import type { CycleArguments } from "../../graphs/start-cycle.ts";
import type { Encoded } from "../../values/encoded.ts";

export type ToCampaign =
  | { t: "hello"; protocol: number }
  /** The process takes these in order, runs until it is idle, and says so. */
  | { t: "turn"; messages: ToCampaign[]; patienceMs: number }
  | { t: "request"; id: number; method: string; args: object }
  | ScopeReply
  /** Several `ticket` messages in one. */
  | { t: "tickets"; rows: (readonly [ticket: number, uid: string, state: string])[] }
  | ({ t: "admission"; node: string } & NodeAdmission)
  | { t: "store"; store: number; method: keyof GraphStore; items: unknown[] }
  | { t: "flushed" }
  | { t: "worker"; worker: number; inline: boolean; message: ToWorker | null }
  | { t: "close" };

export type Reply = { t: "reply"; id: number } & ({ value: unknown } | { error: Encoded; origins: string[] });

/** Where a call was made. `job` is a scope: 0 for the run's own code, a block's ticket, or one that `invoke` named. */
interface Site {
  job: number;
  place?: NodePlace;
}

export type CampaignCall =
  | (ScopeCall & Partial<Site>)
  | ({ t: "block"; ticket: number; name: string; args: Encoded; span?: string } & Site)
  /** `store` is the number of a store that is recorded, or the class of any other. */
  | ({
      t: "cycle";
      ticket: number;
      store?: number | string | null;
      cycle: CycleArguments & { unread?: boolean };
      span?: string;
    } & Site)
  | DriverMessage
  /** No code is left that could call in this scope. */
  | { t: "leave"; job: number }
  | { t: "flush" };

export type DriverMessage =
  | { t: "event"; cycle: number; name: string; args: unknown[] }
  /** `direct` is for a node that waits on a thread, which no turn may be able to reach. */
  | { t: "admit"; cycle: number; nodes: NodeStart[]; direct: boolean };

export type HostedMessage =
  | { t: "worker"; worker: number; message: FromWorker }
  | { t: "output"; worker: number; stream: OutputStream; data: Uint8Array };

export type FromCampaign =
  | Extract<FromWorker, { t: "hello" | "crash" | "refused" }>
  | { t: "idle" }
  | Reply
  | HostedMessage
  | CampaignCall;
