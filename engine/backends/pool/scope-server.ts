import type { JobListener } from "../../flow/backend.ts";
import { describe } from "../../flow/future.ts";
import type { Scope, Ticket } from "../../flow/scope.ts";
import { WorkerNotes } from "../../telemetry/worker-notes.ts";
import { decode } from "../../values/decode.ts";
import type { Answer, ScopeCall, ScopeReply } from "../protocol/messages.ts";

/** The scheduler's end of `RemoteScopes`: it makes a worker's calls on the scopes of that worker's jobs. */
export class ScopeServer {
  /** The job that is running, and its number. */
  private running: JobListener | undefined;
  private job = 0;
  /** The start-up of this worker's agent. Its scope stays open while the agent lives. */
  private resident: { job: number; scope: Scope } | undefined;
  private readonly tickets = new Map<number, Ticket>();
  private readonly questions = new Map<number, (retry: Answer) => void>();
  /** The latest job to end. Its scope is closed, and so refuses what stray code submits. */
  private lastEnded: JobListener | undefined;
  private gone = false;
  private readonly notes = new WorkerNotes();

  /** `scopes` are those of a campaign's own code, which has many open at once. */
  constructor(
    private readonly send: (reply: ScopeReply) => void,
    private readonly scopes?: Map<number, Scope>,
  ) {}

  open(job: number, listener: JobListener, resident: boolean): void {
    if (resident) {
      this.resident = { job, scope: listener.scope };
      return;
    }
    this.job = job;
    this.running = listener;
  }

  close(): void {
    this.lastEnded = this.running ?? this.lastEnded;
    this.running = undefined;
  }

  workerEnded(): void {
    this.gone = true;
    for (const answer of this.questions.values()) answer(false);
    this.tickets.clear();
  }

  receive(call: ScopeCall): void {
    switch (call.t) {
      case "submit":
        return this.submit(call);
      case "watch": {
        const ticket = this.tickets.get(call.ticket);
        const scope = this.scopeOf(call.job) ?? this.lastEnded?.scope;
        if (!ticket) return;
        return scope?.watch(ticket, ({ state, value }) =>
          this.send({ t: "outcome", ticket: call.ticket, outcome: { state, value } }),
        );
      }
      case "cancel":
        return this.tickets.get(call.ticket)?.cancel();
      case "forget":
        this.tickets.delete(call.ticket);
        return;
      case "answer":
        this.questions.get(call.ticket)?.(call.retry);
        this.questions.delete(call.ticket);
        return;
      case "metric":
        return this.scopeOf(call.job)?.metric(call.name, call.value, call.step);
      case "note":
        return this.notes.record(this.scopeOf(call.job), call.note);
    }
  }

  /** The recorded id of a span that the worker knows by this one. */
  spanOf(id: string | undefined): string | undefined {
    return this.notes.spanOf(id);
  }

  private scopeOf(job: number): Scope | undefined {
    if (job === this.resident?.job) return this.resident.scope;
    return this.scopes?.get(job) ?? (job === this.job ? this.running?.scope : undefined);
  }

  private submit({ job, ticket: id, request, asks, ...call }: Extract<ScopeCall, { t: "submit" }>): void {
    const scope = this.scopeOf(job) ?? this.lastEnded?.scope;
    if (!scope) return;
    request.span = this.spanOf(request.span);
    const dependencies = call.dependencies.flatMap((number) => this.tickets.get(number) ?? []);
    if (request.kind === "service") {
      scope.launch(request, dependencies).then(
        (uid) => this.send({ t: "outcome", ticket: id, outcome: { state: "done", value: uid } }),
        (error: unknown) =>
          this.send({ t: "outcome", ticket: id, outcome: { state: "failed", value: describe(error) } }),
      );
      return;
    }
    if (asks && request.kind === "task") {
      request.retryOn = (error) =>
        new Promise((resolve, reject) => {
          if (this.gone) return resolve(false);
          this.questions.set(id, (retry) =>
            typeof retry === "boolean" ? resolve(retry) : reject(decode(retry.thrown)),
          );
          this.send({ t: "ask", ticket: id, error });
        });
    }
    this.adopt(id, scope.submit(request, dependencies));
  }

  /** Takes a ticket under the worker's number for it, and keeps the worker told of its state. */
  adopt(id: number, ticket: Ticket): void {
    const report = (): void => this.send({ t: "ticket", ticket: id, uid: ticket.uid, state: ticket.state });
    this.tickets.set(id, ticket);
    ticket.onChange?.(report);
    report();
  }
}
