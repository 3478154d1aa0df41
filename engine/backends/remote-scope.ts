import type { WorkState } from "../flow/events.ts";
import { unpack } from "../flow/future.ts";
import type {
  Note,
  Outcome,
  Request,
  RunInfo,
  Scope,
  ServiceRequest,
  TaskRequest,
  Ticket,
} from "../flow/scope.ts";
import type { Encoded } from "../values/encoded.ts";
import type { ScopeCall, ScopeReply } from "./messages.ts";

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
    private readonly run: RunInfo,
    private readonly send: (call: ScopeCall) => void,
  ) {}

  scopeFor(job: number, uid: string): Scope {
    const { run, send } = this;
    const watch = (ticket: Ticket, listener: (outcome: Outcome) => void): void => {
      const { id, status } = ticket as RemoteTicket;
      if (status.listeners.push(listener) === 1) send({ t: "watch", job, ticket: id });
    };
    return {
      run,
      uid,
      submit: (request, dependencies) => this.submit(job, request, dependencies),
      launch: (request: ServiceRequest, dependencies) =>
        new Promise((resolve, reject) => {
          // A launch is answered at once, with the agent's uid as its outcome.
          this.submit(job, request, dependencies).status.listeners.push((outcome) => {
            const { thrown, value } = unpack(outcome, "", run.dir);
            if (thrown) reject(value);
            else resolve(value as string);
          });
        }),
      watch,
      metric: (name: string, value: Encoded, step) => send({ t: "metric", job, name, value, step }),
      note: (note: Note) => send({ t: "note", job, note }),
      stableId: () => undefined,
    };
  }

  async receive(reply: ScopeReply): Promise<void> {
    const { ticket } = reply;
    const status = this.statuses.get(ticket);
    if (reply.t === "ask") {
      const asked = new Promise<boolean>((resolve) => resolve(status?.retryOn?.(reply.error) ?? false));
      return this.send({ t: "answer", ticket, retry: Boolean(await asked.catch(() => false)) });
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

  private submit(job: number, given: Request, tickets: Ticket[]): RemoteTicket {
    const { local: _local, retryOn, ...request } = given as TaskRequest;
    const ticket = new RemoteTicket(
      ++this.submitted,
      { state: "pending", retryOn, listeners: [] },
      this.send,
    );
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
