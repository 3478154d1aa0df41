import type { GraphStore, ItemWrite } from "../../graphs/graph-store.ts";
import type { CampaignProcess } from "./campaign-process.ts";

/** The engine's half of a store in Python: python/flowscope/_langgraph/recorded_store.py has the other. */
export class RemoteStore implements GraphStore {
  constructor(
    private readonly process: CampaignProcess,
    private readonly store: number,
  ) {}

  restore(writes: ItemWrite[]): void {
    this.process.enqueue({ t: "store", store: this.store, method: "restore", items: writes });
  }

  /** At once, since the node that starts next may be waiting on a thread, which no turn can reach. */
  undo(ids: string[]): void {
    this.process.send({ t: "store", store: this.store, method: "undo", items: ids });
  }

  settle(ids: string[]): void {
    this.process.enqueue({ t: "store", store: this.store, method: "settle", items: ids });
  }
}
