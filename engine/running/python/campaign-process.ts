import type { Channel } from "../../backends/pool/channel.ts";
import { startPython } from "../../backends/pool/python-channel.ts";
import { PROTOCOL_VERSION, versionMismatch } from "../../backends/protocol/messages.ts";
import { GRACE_MS } from "../../flow/backend.ts";
import { messageOf, noteOrigin } from "../../flow/errors.ts";
import type { PythonSetup } from "../../flow/python.ts";
import type { Scheduler } from "../../flow/scheduler/scheduler.ts";
import { awakeTimeout } from "../../system/awake-clock.ts";
import { InputError } from "../../system/input-error.ts";
import { decode } from "../../values/decode.ts";
import type { CampaignCall, FromCampaign, HostedMessage, Reply, ToCampaign } from "./messages.ts";
import { TicketStates } from "./ticket-states.ts";

/**
 * How long a turn waits for a thread that neither ends nor waits for a future. It may be calling a model, and other
 * branches must go on meanwhile. A replay waits longer, since its order depends on it.
 */
const PATIENCE_MS = { live: 20, replaying: 500 };
/** A turn costs more than a short task does. After one in which the campaign only took results, more may gather. */
const GATHER_MS = 2;
/** A campaign that is not stuck has nearly always answered, or exited, by then. */
const PROMPT_MS = 200;

/** Gives its canceller. The awake clock needs a thread, which a run that ends promptly is spared. */
export function afterGrace(fire: () => void): () => void {
  let clear: (() => void) | undefined;
  const timer = setTimeout(() => {
    clear = awakeTimeout(fire, GRACE_MS - PROMPT_MS);
  }, PROMPT_MS);
  return () => {
    clearTimeout(timer);
    clear?.();
  };
}

export interface ProcessEvents {
  call(call: CampaignCall): void;
  hosted(message: HostedMessage): void;
  /** Before any request is rejected with the same error. */
  lost(error: Error): void;
}

/**
 * The link to a Python campaign's process. Whatever sets the campaign's code going travels in turns, one at a time,
 * and no group of results is released during one. So the code meets the same events in the same order in a replay.
 */
export class CampaignProcess {
  scheduler: Scheduler | undefined;
  private readonly channel: Channel;
  private readonly exited: Promise<void>;
  private readonly pending = new Map<
    number,
    { resolve: (value: never) => void; reject: (error: unknown) => void }
  >();
  private outbox: ToCampaign[] = [];
  private phase: "idle" | "gathering" | "busy" = "idle";
  private readonly states = new TicketStates((message) => this.send(message));
  /** Whether the campaign has said anything in this turn. */
  private spoke = false;
  private requests = 0;
  private failure: Error | undefined;
  private gone = false;

  constructor(
    setup: PythonSetup,
    root: string,
    private readonly events: ProcessEvents,
  ) {
    let exited: () => void;
    this.exited = new Promise((resolve) => {
      exited = resolve;
    });
    this.channel = startPython(
      {
        message: (message) => this.receive(message as FromCampaign),
        output: (stream, data) => process[stream].write(data),
        exit: (how) => {
          this.lose(new Error(`The campaign's Python process ${how}`));
          exited();
        },
      },
      { setup, root, cpus: undefined, isCampaign: true },
    );
    this.send({ t: "hello", protocol: PROTOCOL_VERSION });
  }

  /** At once, for what runs none of the campaign's code. */
  send(message: ToCampaign): void {
    if (this.gone) return;
    if (message.t === "ticket") return this.states.add(message);
    this.states.flush();
    this.channel.send(message as never);
  }

  /** In the next turn. */
  enqueue(message: ToCampaign): void {
    if (this.gone) return;
    if (!this.scheduler) return this.send(message);
    this.outbox.push(message);
    if (this.phase !== "idle") return;
    this.phase = "gathering";
    this.scheduler.settlement.awaitCampaign(true);
    setImmediate(() => this.nextTurn());
  }

  request<T>(method: string, args: object, when: "enqueue" | "send" = "enqueue"): Promise<T> {
    if (this.gone) return Promise.reject(this.failure);
    this.requests++;
    const id = this.requests;
    this[when]({ t: "request", id, method, args });
    return new Promise((resolve, reject) => this.pending.set(id, { resolve, reject }));
  }

  /** It gets the time to exit as Python does, which flushes the user's files. */
  async close(): Promise<void> {
    this.send({ t: "close" });
    const clear = afterGrace(() => this.channel.kill());
    await this.exited;
    clear();
  }

  private nextTurn(): void {
    const { outbox: messages, scheduler } = this;
    this.outbox = [];
    this.spoke = false;
    this.phase = messages.length > 0 && !this.gone ? "busy" : "idle";
    if (this.phase === "idle") return scheduler?.settlement.awaitCampaign(false);
    const patienceMs = scheduler?.settlement.replaying ? PATIENCE_MS.replaying : PATIENCE_MS.live;
    this.send({ t: "turn", messages, patienceMs });
  }

  private turnEnded(): void {
    if (this.spoke || this.outbox.length > 0 || this.scheduler?.settlement.replaying) return this.nextTurn();
    setTimeout(() => this.nextTurn(), GATHER_MS);
  }

  /** Each message comes in a callback of its own, so all that followed from the one before has been done. */
  private receive(message: FromCampaign): void {
    this.spoke ||= message.t !== "idle";
    switch (message.t) {
      case "hello":
        return this.refuse(versionMismatch("The campaign's Python package", message.protocol, "the run"));
      case "refused":
        return this.refuse(message.reason);
      case "crash":
        this.failure = new Error(`The campaign's Python process failed: ${messageOf(decode(message.error))}`);
        return;
      case "idle":
        return this.turnEnded();
      case "reply":
        return this.settle(message);
      case "worker":
      case "output":
        return this.events.hosted(message);
      default:
        return this.events.call(message);
    }
  }

  private refuse(reason: string | undefined): void {
    if (reason === undefined) return;
    this.failure = new InputError(reason);
    this.channel.kill();
  }

  private settle(reply: Reply): void {
    const asker = this.pending.get(reply.id);
    this.pending.delete(reply.id);
    if (!("error" in reply)) return asker?.resolve(reply.value as never);
    const error = decode(reply.error, { dir: this.scheduler?.run.dir });
    if (reply.origins.length > 0) noteOrigin(error, ...reply.origins);
    asker?.reject(error);
  }

  private lose(error: Error): void {
    this.gone = true;
    this.failure ??= error;
    this.events.lost(this.failure);
    for (const { reject } of this.pending.values()) reject(this.failure);
    this.pending.clear();
    this.scheduler?.settlement.stopWaiting();
  }
}
