// What passes over ssh's two streams. The far end writes one greeting, after whatever the user's start-up files have
// printed. Then both speak HTTP/2, in which each stream is one connection to the host's socket.
import type http2 from "node:http2";
import { Duplex, type Readable, type Writable } from "node:stream";

/** Raised when the two ends of different releases would misread each other. Pages and RPC both come from the far end. */
export const LINK_VERSION = 1;
export const GREETING_MARK = "flowscope-link:";

export type Greeting =
  | { kind: "ready"; link: number; version: string; machine: string; pid: number; found: boolean }
  | { kind: "refused"; reason: string }
  | { kind: "no-workspace" }
  /** `system` is as `uname -sm` has it, and `node` the version of one that is too old. */
  | { kind: "no-node"; system: string; node: string }
  | { kind: "no-flowscope" }
  | { kind: "old-flowscope" };

/** HTTP/2's default of 64 kB would hold a distant link to about 1 MB/s. */
const WINDOW_BYTES = 4 << 20;
export const SESSION_OPTIONS = { settings: { initialWindowSize: WINDOW_BYTES }, maxSessionMemory: 100 };

const PINGS_PER_SILENCE = 6;

/** Carries a session. A closed lid or a lost network closes nothing, so `keepAlive` ends a line that is silent. */
export class Line extends Duplex {
  private silentPings = 0;

  constructor(
    input: Readable,
    private readonly output: Writable,
  ) {
    super();
    input.on("data", (data: Buffer) => {
      this.silentPings = 0;
      this.push(data);
    });
    input.on("close", () => this.destroy()).resume();
    output.on("error", () => this.destroy());
    this.on("error", () => {});
  }

  /** Counts pings and not the clock, so that a machine that wakes from sleep first asks. */
  keepAlive(session: http2.Http2Session, maxSilenceMs: number): void {
    session.on("error", () => this.destroy()).on("close", () => this.destroy());
    session.once("remoteSettings", () => session.setLocalWindowSize(2 * WINDOW_BYTES));
    const pings = setInterval(() => {
      if (++this.silentPings > PINGS_PER_SILENCE) this.destroy(new Error("The link fell silent."));
      else if (!session.destroyed) session.ping(() => {});
    }, maxSilenceMs / PINGS_PER_SILENCE);
    this.on("close", () => clearInterval(pings));
  }

  // HTTP/2's own flow control bounds what either end has in flight.
  override _read(): void {}

  override _write(data: Buffer, _encoding: string, done: () => void): void {
    this.output.write(data);
    done();
  }
}

/** When either ends, what it has sent is still delivered. */
export function splice(one: Duplex, other: Duplex): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    from.on("error", () => {}).pipe(to);
    from.on("close", () => to.resume().end(() => to.destroy()));
  }
}
