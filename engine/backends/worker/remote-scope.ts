import type { WorkState } from "../../flow/events.ts";
import { describe, unpack } from "../../flow/future.ts";
import type {
  Note,
  Outcome,
  Request,
  RunInfo,
  Scope,
  ServiceRequest,
  TaskRequest,
  Ticket,
} from "../../flow/scope.ts";
import type { Encoded } from "../../values/encoded.ts";
import type { ScopeCall, ScopeReply } from "../protocol/messages.ts";

/** Kept apart from the ticket, so that the ticket's collection tells when the code has let go of it. */
interface Status {
  uid?: string;
  state: WorkState;
  retryOn?: TaskRequest["retryOn"];
  listeners: ((outcome: Outcome) => void)[];
  dropped?: true;
}

class RemoteTicket implements Ticket {
  constructor(
    readonly id: number,
    readonly status: Status,
    private readonly send: (call: ScopeCall) => void,
  ) {}

  get uid(): string {
    if (this.status.uid !== undefined) return this.status.uid;
    throw new Error("In a worker, a future's uid arrives a moment after the call. Read it after an await.");
  }

  get state(): WorkState {
    return this.status.state;
  }

  cancel(): void {
    this.send({ t: "cancel", ticket: this.id });
  }
}

/** The worker's end of the scheduler: every job in the worker gets a scope from it. */
export class RemoteScopes {
  private readonly statuses = new Map<number, Status>();
  private readonly collected = new FinalizationRegistry<number>((id) => {
    const status = this.statuses.get(id);
    if (status) status.dropped = true;
    this.forgetIfIdle(id);
  });
  /** How many calls this worker has made. */
  submitted = 0;

  constructor(
    readonly run: RunInfo,
    readonly send: (call: ScopeCall) => void,
  ) {}

  async receive(reply: ScopeReply): Promise<void> {
    const { ticket } = reply;
    const status = this.statuses.get(ticket);
    if (reply.t === "ask") {
      const asked = new Promise<boolean>((resolve) => resolve(status?.retryOn?.(reply.error) ?? false));
      const retry = await asked.then(Boolean, (error: unknown) => ({ thrown: describe(error) }));
      return this.send({ t: "answer", ticket, retry });
    }
    if (!status) return;
    if (reply.t === "ticket") {
      status.uid = reply.uid;
      status.state = reply.state;
    } else {
      status.state = reply.outcome.state;
      for (const listener of status.listeners.splice(0)) listener(reply.outcome);
    }
    this.forgetIfIdle(ticket);
  }

  submit(job: number, given: Request, tickets: Ticket[]): RemoteTicket {
    const { local: _local, retryOn, ...request } = given as TaskRequest;
    this.submitted++;
    const ticket = new RemoteTicket(this.submitted, { state: "pending", retryOn, listeners: [] }, this.send);
    this.statuses.set(ticket.id, ticket.status);
    this.collected.register(ticket, ticket.id);
    const dependencies = tickets.map((dependency) => (dependency as RemoteTicket).id);
    this.send({ t: "submit", job, ticket: ticket.id, request, dependencies, asks: retryOn !== undefined });
    return ticket;
  }

  private forgetIfIdle(ticket: number): void {
    const status = this.statuses.get(ticket);
    if (!status?.dropped || status.listeners.length > 0 || /pending|running/.test(status.state)) return;
    this.statuses.delete(ticket);
    this.send({ t: "forget", ticket });
  }
}

/** The scope of one job in a worker. */
export class RemoteScope implements Scope {
  readonly run: RunInfo;

  constructor(
    private readonly scopes: RemoteScopes,
    private readonly job: number,
    readonly uid: string,
  ) {
    this.run = scopes.run;
  }

  submit(request: Request, dependencies: Ticket[]): RemoteTicket {
    return this.scopes.submit(this.job, request, dependencies);
  }

  launch(request: ServiceRequest, dependencies: Ticket[]): Promise<string> {
    return new Promise((resolve, reject) => {
      // A launch is answered at once, with the agent's uid as its outcome.
      this.submit(request, dependencies).status.listeners.push((outcome) => {
        const { thrown, value } = unpack(outcome, "", this.run.dir);
        if (thrown) reject(value);
        else resolve(value as string);
      });
    });
  }

  watch(ticket: Ticket, listener: (outcome: Outcome) => void): void {
    const { id, status } = ticket as RemoteTicket;
    if (status.listeners.push(listener) === 1) this.scopes.send({ t: "watch", job: this.job, ticket: id });
  }

  metric(name: string, value: Encoded, step: number | undefined): void {
    this.scopes.send({ t: "metric", job: this.job, name, value, step });
  }

  note(note: Note): void {
    this.scopes.send({ t: "note", job: this.job, note });
  }

  stableId(): undefined {}
}
