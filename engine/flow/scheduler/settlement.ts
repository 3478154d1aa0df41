import type { Turn } from "../past.ts";

interface Replayed {
  order: number;
  release(): void;
}

/**
 * Releases futures in groups, one group to a turn of the event loop. A replay releases the recorded groups in
 * their order before anything new, so that code which races futures takes the same path.
 */
export class Settlement {
  private live: (() => void)[] = [];
  private readonly replayed = new Map<number, Replayed[]>();
  /** The keys of `replayed`, with the earliest last once sorted. */
  private readonly waiting: number[] = [];
  private sorted = true;
  private scheduled = false;
  private waitsFor: "nothing" | "campaign" | "never" = "nothing";
  private turns = 0;
  private releases = 0;

  /** `group` is the number of the group that is gathering. `flush` runs before each new one is released. */
  constructor(
    public group: number,
    private readonly flush: () => void,
  ) {}

  add(release: () => void): void {
    this.live.push(release);
    this.schedule();
  }

  replay({ group, order }: Turn, release: () => void): void {
    if (!this.replayed.get(group)?.push({ order, release })) {
      this.replayed.set(group, [{ order, release }]);
      this.waiting.push(group);
      this.sorted = false;
    }
    this.schedule();
  }

  /** Whether recorded groups have yet to be released. */
  get replaying(): boolean {
    return this.waiting.length > 0;
  }

  /** For a campaign in another process, which needs more than a turn to react to a group. */
  awaitCampaign(busy: boolean): void {
    if (this.waitsFor === "never") return;
    this.waitsFor = busy ? "campaign" : "nothing";
    if (!busy && (this.waiting.length > 0 || this.live.length > 0)) this.schedule();
  }

  /** A run must be able to end even if its campaign is stuck. */
  stopWaiting(): void {
    this.awaitCampaign(false);
    this.waitsFor = "never";
  }

  /** The place of a release that is happening now, by which `replay` can repeat it. */
  mark(): Turn {
    this.releases++;
    return { group: this.turns, order: this.releases };
  }

  private schedule(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(() => this.turn());
  }

  private turn(): void {
    this.scheduled = false;
    if (this.waitsFor === "campaign") return;
    this.turns++;
    if (!this.sorted) this.waiting.sort((a, b) => b - a);
    this.sorted = true;
    const earliest = this.waiting.pop();
    if (earliest === undefined) {
      const { live } = this;
      this.live = [];
      this.group++;
      this.flush();
      for (const release of live) release();
    } else {
      const members = this.replayed.get(earliest) ?? [];
      this.replayed.delete(earliest);
      for (const member of members.sort((a, b) => a.order - b.order)) member.release();
    }
    if (this.waiting.length > 0 || this.live.length > 0) this.schedule();
  }
}
