import { describe } from "../flow/future.ts";
import type { Scope, Ticket } from "../flow/scope.ts";
import { Work } from "../flow/work.ts";
import type { ScopeCall, ScopeReply } from "./messages.ts";

/** The scheduler's end of `RemoteScopes`: it makes a worker's calls on the scopes of that worker's jobs. */
export class ScopeServer {
  private readonly scopes = new Map<number, Scope>();
  private readonly tickets = new Map<number, Ticket>();
  private readonly questions = new Map<number, (retry: boolean) => void>();
  /** That of the latest job to end. It is closed, so it refuses what stray code submits. */
  private spent: Scope | undefined;
  private gone = false;

  constructor(private readonly send: (reply: ScopeReply) => void) {}

  open(job: number, scope: Scope): void {
    this.scopes.set(job, scope);
  }

  close(job: number): void {
    this.spent = this.scopes.get(job);
    this.scopes.delete(job);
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
        const scope = this.scopes.get(call.job) ?? this.spent;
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
        return this.scopes.get(call.job)?.metric(call.name, call.value, call.step);
      case "note":
        return this.scopes.get(call.job)?.note(call.note);
    }
  }

  private submit({ job, ticket: id, request, asks, ...call }: Extract<ScopeCall, { t: "submit" }>): void {
    const scope = this.scopes.get(job) ?? this.spent;
    if (!scope) return;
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
        new Promise((answer) => {
          if (this.gone) return answer(false);
          this.questions.set(id, answer);
          this.send({ t: "ask", ticket: id, error });
        });
    }
    const ticket = scope.submit(request, dependencies);
    const report = (): void => this.send({ t: "ticket", ticket: id, uid: ticket.uid, state: ticket.state });
    this.tickets.set(id, ticket);
    if (ticket instanceof Work) ticket.onChange = report;
    report();
  }
}
