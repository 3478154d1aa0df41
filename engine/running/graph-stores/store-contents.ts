import { hash } from "node:crypto";
import type { GraphStore } from "../../graphs/graph-store.ts";
import type { LoggedWrite } from "../../identity/store-log.ts";
import { withoutMessageIds } from "../../identity/keys/fingerprint.ts";
import { itemId } from "../../store/journal/store-records.ts";
import { exactForm } from "../../values/hash.ts";

/** What the run knows that one store has been given in this process. */
export class StoreContents {
  private readonly ids = new Set<string>();
  /** By item: the highest `seq` among its writes. */
  private readonly latest = new Map<string, number>();
  /** By item, as the cycles that have ended left it. The hash of a deleted one is 0. */
  private readonly settled = new Map<string, { seq: number; hash: bigint }>();
  private sum = 0n;

  constructor(
    readonly store: GraphStore,
    readonly name: string,
  ) {}

  /** Of what the cycles that have ended left in it, in whatever order. Nothing while that is nothing. */
  get digest(): string | undefined {
    return this.sum === 0n ? undefined : this.sum.toString(36);
  }

  lacks({ id }: LoggedWrite): boolean {
    return !this.ids.has(id);
  }

  latestSeq(write: LoggedWrite): number {
    return this.latest.get(itemId(write)) ?? -1;
  }

  add(write: LoggedWrite): void {
    this.ids.add(write.id);
    this.latest.set(itemId(write), Math.max(write.seq, this.latestSeq(write)));
  }

  /** The writes of a cycle that has ended, in order. */
  settle(writes: LoggedWrite[]): void {
    if (writes.length === 0) return;
    for (const [item, { seq, value }] of new Map(writes.map((write) => [itemId(write), write]))) {
      const earlier = this.settled.get(item) ?? { seq: -1, hash: 0n };
      if (earlier.seq > seq) continue;
      const text = value === undefined ? undefined : item + exactForm(withoutMessageIds(value)).text;
      const own = text === undefined ? 0n : BigInt(`0x${hash("sha256", text)}`);
      this.sum ^= earlier.hash ^ own;
      this.settled.set(item, { seq, hash: own });
    }
    this.store.settle(writes.map(({ id }) => id));
  }
}
