import type { ToCampaign } from "./messages.ts";

type Notice = Extract<ToCampaign, { t: "ticket" }>;

/** Code seldom looks at a future's state. Code that waits for a uid sends `flush`. */
const MAX_DELAY_MS = 10;

/** Gathers the changes of a campaign's tickets, of which each task has three, so that many share a message. */
export class TicketStates {
  private readonly latest = new Map<number, Notice>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly send: (message: ToCampaign) => void) {}

  add(notice: Notice): void {
    this.latest.set(notice.ticket, notice);
    this.timer ??= setTimeout(() => this.flush(), MAX_DELAY_MS).unref();
  }

  /** Before any other message, so that the order is kept. */
  flush(): void {
    if (this.latest.size === 0) return;
    const rows = [...this.latest.values()].map(({ ticket, uid, state }) => [ticket, uid, state] as const);
    this.latest.clear();
    clearTimeout(this.timer);
    this.timer = undefined;
    this.send({ t: "tickets", rows });
  }
}
