// A window on this machine, and a host on another. The near end is a server on loopback with a token of its own,
// which never leaves this machine. It passes what it admits through ssh to a relay, and that to the host's socket.
//
// The address and the token outlast any one ssh, so a window needs only to try again. All state is the host's.
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { LinkState } from "../link-state.ts";
import type { Target } from "./advice.ts";
import { checkTarget, connect, LinkError, type Connection } from "./ssh.ts";

const MIN_RETRY_MS = 1000;
const MAX_RETRY_MS = 30_000;

export interface LinkListener {
  /** What ssh prints while the user logs in. */
  message(text: string): void;
  connected(greeting: Connection["greeting"]): void;
  /** The link is no longer up, or is down for another reason. */
  down(state: LinkState): void;
}

/** Keeps one connection up until it is closed. */
export class Link {
  state: LinkState;
  /** While the link is up. */
  connection: Connection | undefined;
  private readonly events = new EventEmitter().setMaxListeners(0);
  private readonly closing = new AbortController();

  constructor(
    private readonly target: Target,
    private readonly listener: LinkListener,
  ) {
    checkTarget(target);
    this.state = { destination: target.destination, machine: "", status: "logging-in", reason: null };
  }

  /** Only this first try rejects. */
  async open(): Promise<void> {
    await this.connect(true);
    void this.keepUp();
  }

  /** The user's word to try now, and to let ssh ask for what it needs. */
  retry(): void {
    this.events.emit("retry");
  }

  async whenUp(signal: AbortSignal): Promise<Connection> {
    while (!this.connection) await once(this.events, "up", { signal });
    return this.connection;
  }

  close(): void {
    this.closing.abort();
  }

  private async connect(interactive: boolean): Promise<void> {
    const { target, listener } = this;
    const onMessage = (text: string): void => (interactive ? listener.message(text) : undefined);
    const { signal } = this.closing;
    this.connection = await connect(target, { interactive, signal, onMessage });
    const { greeting } = this.connection;
    this.state = { ...this.state, machine: greeting.machine, status: "up", reason: null };
    listener.connected(greeting);
    this.events.emit("up");
  }

  private async keepUp(): Promise<void> {
    const { signal } = this.closing;
    let delayMs = MIN_RETRY_MS;
    while (!signal.aborted) {
      if (this.connection) {
        const began = performance.now();
        const reason = await this.connection.ended;
        this.connection = undefined;
        // A link that drops as soon as it is up is no reason to hurry.
        if (performance.now() - began > MAX_RETRY_MS) delayMs = MIN_RETRY_MS;
        this.report("reconnecting", reason);
      }
      const interactive = this.state.status === "waiting";
      await this.pause(interactive ? undefined : delayMs);
      if (signal.aborted) return;
      delayMs = Math.min(2 * delayMs, MAX_RETRY_MS);
      if (interactive) this.report("logging-in", null);
      await this.connect(interactive).catch((error: Error) =>
        this.report(
          error instanceof LinkError && !error.needsUser ? "reconnecting" : "waiting",
          error.message,
        ),
      );
    }
  }

  /** Until the time is up, the user's word has come, or the link is closed. */
  private async pause(ms: number | undefined): Promise<void> {
    const over = new AbortController();
    const signal = AbortSignal.any([over.signal, this.closing.signal]);
    const timers = ms === undefined ? [] : [sleep(ms, null, { signal })];
    await Promise.race([once(this.events, "retry", { signal }), ...timers]).catch(() => {});
    over.abort();
  }

  private report(status: LinkState["status"], reason: string | null): void {
    if (this.closing.signal.aborted || (status === this.state.status && reason === this.state.reason)) return;
    this.state = { ...this.state, status, reason };
    this.listener.down(this.state);
  }
}
