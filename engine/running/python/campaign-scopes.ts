import { ScopeServer } from "../../backends/pool/scope-server.ts";
import type { ScopeReply } from "../../backends/protocol/messages.ts";
import { asyncContext, type AsyncContext } from "../../flow/async-context.ts";
import { controlFlow } from "../../flow/errors.ts";
import { Future } from "../../flow/future.ts";
import type { LocalScope } from "../../flow/scheduler/local-scope.ts";
import { Refused } from "../../flow/scheduler/refused.ts";
import type { Scope, Ticket } from "../../flow/scope.ts";
import type { CycleContext, NodePlace } from "../../graphs/driver.ts";
import { startCycle } from "../../graphs/start-cycle.ts";
import { lineageOf } from "../../values/classes.ts";
import { decode } from "../../values/decode.ts";
import type { Encoded } from "../../values/encoded.ts";
import { verbatim } from "../../values/python-origins.ts";
import type { CampaignProcess } from "./campaign-process.ts";
import type { CampaignCall } from "./messages.ts";
import { RemoteDriver } from "./remote-driver.ts";
import { RemoteStore } from "./remote-store.ts";

controlFlow.push((thrown) => thrown instanceof Error && lineageOf(thrown).includes("GraphBubbleUp"));

const ROOT = 0;

/** What the campaign's code returned. With a `refusal` it can be shown, but not sent to a task. */
interface Returned {
  value: Encoded;
  refusal?: Encoded;
}

/** Makes a Python campaign's calls on the run's own scopes, as TypeScript's code on this thread does. */
export class CampaignScopes {
  private readonly scopes = new Map<number, Scope>();
  private readonly server = new ScopeServer((reply) => this.reply(reply), this.scopes);
  /** The tickets whose results Python does not need: a block's has never left its process. */
  private readonly unread = new Set<number>();
  private readonly cycles = new Map<number, { driver: RemoteDriver; uid: string }>();
  private readonly stores = new Map<number, RemoteStore>();
  /** That of the call which is being made. */
  private place: NodePlace | undefined;
  private invocations = 0;

  constructor(private readonly process: CampaignProcess) {}

  /** The uids of the cycles that are under way. */
  get openCycles(): string[] {
    return [...this.cycles.values()].map(({ uid }) => uid);
  }

  /** Runs the campaign's function in the calling code's scope. */
  async run(args: object): Promise<unknown> {
    this.scopes.set(ROOT, currentScope());
    return verbatim((await this.process.request<Returned>("run", args)).value);
  }

  lost(): void {
    this.server.workerEnded();
  }

  receive(call: CampaignCall): void {
    if (call.t === "event" || call.t === "admit") return this.cycles.get(call.cycle)?.driver.receive(call);
    if (call.t === "flush") {
      this.process.scheduler?.recorder.flush();
      return this.process.send({ t: "flushed" });
    }
    if (call.t === "leave") {
      this.scopes.delete(call.job);
      return;
    }
    if (call.t === "forget") this.unread.delete(call.ticket);
    this.place = call.place;
    if (call.t === "block") this.adopt(call, (ambient) => this.startBlock(call, ambient));
    else if (call.t === "cycle") this.adopt(call, (ambient) => this.startCycle(call, ambient));
    else this.server.receive(call);
    this.place = undefined;
  }

  private reply(reply: ScopeReply): void {
    if (reply.t !== "outcome") return this.process.send(reply);
    const own = this.unread.has(reply.ticket) && reply.outcome.state === "done";
    this.process.enqueue(own ? { ...reply, outcome: { state: "done", value: null } } : reply);
  }

  private adopt(
    call: { job: number; ticket: number; span?: string },
    start: (ambient: AsyncContext) => Ticket,
  ): void {
    const scope = this.scopes.get(call.job) as Scope;
    const ambient = { scope, trace: { context: undefined, span: this.server.spanOf(call.span) } };
    this.server.adopt(call.ticket, start(ambient));
  }

  private startBlock(
    { ticket, name, args }: Extract<CampaignCall, { t: "block" }>,
    ambient: AsyncContext,
  ): Ticket {
    this.unread.add(ticket);
    const body = async (): Promise<unknown> => {
      this.scopes.set(ticket, currentScope());
      const { value, refusal } = await this.process.request<Returned>("block", { ticket });
      return verbatim(value, refusal === undefined ? undefined : (decode(refusal) as Error));
    };
    return (ambient.scope as LocalScope).block(name, verbatim(args) as unknown[], body, ambient);
  }

  private startCycle(
    { ticket, cycle, store }: Extract<CampaignCall, { t: "cycle" }>,
    ambient: AsyncContext,
  ): Ticket {
    if (cycle.unread) this.unread.add(ticket);
    const open = (context: CycleContext): RemoteDriver => {
      const driver = new RemoteDriver(this.process, ticket, context, {
        enter: () => {
          this.invocations++;
          this.scopes.set(
            -this.invocations,
            context.enter(() => this.place, currentScope),
          );
          return -this.invocations;
        },
        close: () => void this.cycles.delete(ticket),
      });
      this.cycles.set(ticket, { driver, uid: context.uid });
      return driver;
    };
    try {
      const future = asyncContext.run(ambient, () =>
        startCycle(() => ({ ...cycle, store: this.storeOf(store) }), open),
      );
      return Future.ticketOf(future, ambient.scope) as Ticket;
    } catch (error) {
      return new Refused("failed", error as Error);
    }
  }

  private storeOf(store: number | string | null | undefined): RemoteStore | string | undefined {
    if (typeof store !== "number") return store ?? undefined;
    if (!this.stores.has(store)) this.stores.set(store, new RemoteStore(this.process, store));
    return this.stores.get(store);
  }
}

function currentScope(): Scope {
  return (asyncContext.getStore() as AsyncContext).scope;
}
