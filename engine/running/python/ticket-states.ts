import type { ToCampaign } from "./messages.ts";

type Notice = Extract<ToCampaign, { t: "ticket" }>;

/** Code seldom looks at a future's state, and never waits for it. */
const MAX_DELAY_MS = 10;

/** Gathers the changes of a campaign's tickets, of which each task has three, so that many share a message. */
export class TicketStates {
  private readonly latest = new Map<number, Notice>();
  private timer: NodeJS.Timeout | undefined;
  private turn: NodeJS.Immediate | undefined;
  private newest = 0;

  constructor(private readonly send: (message: ToCampaign) => void) {}

  add(notice: Notice): void {
    this.latest.set(notice.ticket, notice);
    // Code that reads a new future's uid waits for it.
    if (notice.state === "pending" || notice.ticket > this.newest)
      this.turn ??= setImmediate(() => this.flush());
    else this.timer ??= setTimeout(() => this.flush(), MAX_DELAY_MS).unref();
    this.newest = Math.max(this.newest, notice.ticket);
  }

  /** Before any other message, so that the order is kept. */
  flush(): void {
    if (this.latest.size === 0) return;
    const rows = [...this.latest.values()].map(({ ticket, uid, state }) => [ticket, uid, state] as const);
    this.latest.clear();
    clearTimeout(this.timer);
    clearImmediate(this.turn);
    this.timer = undefined;
    this.turn = undefined;
    this.send({ t: "tickets", rows });
  }
}
