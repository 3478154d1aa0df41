import type { Channel, ChannelEvents, Spawn } from "./channel.ts";

/** A worker that starts before there is a pool for it. What it says meanwhile is kept for whoever takes it. */
export class EarlyChannel {
  private readonly channel: Channel;
  private readonly unheard: ((events: ChannelEvents) => void)[] = [];
  private events: ChannelEvents | undefined;
  private exited = false;

  constructor(spawn: Spawn) {
    this.channel = spawn({
      message: (message) => this.tell((events) => events.message(message)),
      output: (stream, data) => this.tell((events) => events.output(stream, data)),
      exit: (how) => {
        this.exited = true;
        this.tell((events) => events.exit(how));
      },
    });
  }

  /** Nothing if it has ended while it waited, which must not fail a task. */
  take(events: ChannelEvents): Channel | undefined {
    if (this.exited) return undefined;
    // As from any `Spawn`, no event comes before the caller has the channel.
    queueMicrotask(() => {
      this.events = events;
      for (const event of this.unheard.splice(0)) event(events);
    });
    return this.channel;
  }

  discard(): void {
    this.channel.kill();
  }

  private tell(event: (events: ChannelEvents) => void): void {
    if (this.events) event(this.events);
    else this.unheard.push(event);
  }
}
