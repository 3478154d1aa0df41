// Which task is doing a piece of work, so that others wait for its result. As with a run's owner, each holder creates
// the next numbered file, and one whose run has lost its owner holds nothing: there is no stale lock to break.
//
// Only a task that has its slot holds one. A queued holder could be kept from its slot by the very tasks that wait for it.
import fs from "node:fs";
import type { TaskOrigin } from "../store/journal/cache-records.ts";
import { liveOwner } from "../store/runs/owner.ts";
import { runDir } from "../store/runs/workspace.ts";
import { latestOwnerNumber } from "../system/fence.ts";
import { createWhole } from "../system/publish.ts";

export interface Holder extends TaskOrigin {
  /** The number of its run's owner. */
  owner: number;
}

export class Lock {
  private held: string | undefined;

  /** `stem` is the path of its files, less their numbers. */
  constructor(
    private readonly workspace: string,
    private readonly stem: string,
  ) {}

  /** Gives the other holder, or nothing once `self` holds it. */
  acquire(self: Holder): Holder | undefined {
    while (this.held === undefined) {
      const [number, other] = this.latest();
      if (other) return other;
      const next = `${this.stem}.${number + 1}`;
      if (createWhole(next, JSON.stringify(self))) this.held = next;
    }
    return undefined;
  }

  get free(): boolean {
    return this.latest()[1] === undefined;
  }

  release(): void {
    const { held } = this;
    this.held = undefined;
    if (held !== undefined && fs.existsSync(held)) fs.truncateSync(held);
  }

  private latest(): [number: number, holder: Holder | undefined] {
    let number = 0;
    while (fs.existsSync(`${this.stem}.${number + 1}`)) number++;
    const text = number === 0 ? "" : fs.readFileSync(`${this.stem}.${number}`, "utf8");
    const holder = text.endsWith("}") ? (JSON.parse(text) as Holder) : undefined;
    return [number, holder && this.isAlive(holder) ? holder : undefined];
  }

  private isAlive({ run, owner }: Holder): boolean {
    const dir = runDir(this.workspace, run);
    return fs.existsSync(dir) && latestOwnerNumber(dir) === owner && liveOwner(dir) !== undefined;
  }
}
