import { TaskFailed } from "../../../flow/errors.ts";
import type { ProgramEvent } from "../../../flow/events.ts";
import { describe } from "../../../flow/future.ts";
import type { Note, Outcome, Request, RunInfo, Scope, Ticket } from "../../../flow/scope.ts";
import type { Encoded } from "../../../values/encoded.ts";
import type { AttemptFiles } from "./attempt-files.ts";

/** The run as a batch job sees it. The job may outlive the run's process, so it can record but not call. */
export class JobScope implements Scope {
  readonly notes: Note[] = [];
  /** Refusals that the task has not looked at. One of them fails it, as any such failure does. */
  readonly unseen = new Map<Ticket, Encoded>();
  private readonly refusals = new WeakMap<Ticket, Encoded>();

  constructor(
    readonly run: RunInfo,
    readonly uid: string,
    private readonly files: AttemptFiles,
  ) {}

  submit(request: Request): Ticket {
    const ticket: Ticket = { uid: "", state: "failed", cancel() {} };
    const error = describe(refusal(request));
    this.refusals.set(ticket, error);
    this.unseen.set(ticket, error);
    return ticket;
  }

  launch(request: Request): Promise<string> {
    return Promise.reject(refusal(request));
  }

  watch(ticket: Ticket, listener: (outcome: Outcome) => void): void {
    this.unseen.delete(ticket);
    listener({ state: "failed", value: this.refusals.get(ticket) ?? null });
  }

  metric(name: string, value: Encoded, step: number | undefined): void {
    this.files.addPoint({ name, value, step });
  }

  note(note: Note): void {
    this.notes.push(note);
    if (note.t === "program") this.files.tryToWrite("program", note as ProgramEvent);
  }

  stableId(): undefined {
    return undefined;
  }
}

function refusal({ kind, name }: Request): TaskFailed {
  const what = { task: "start the task", action: "call the action", service: "launch the agent" }[kind];
  return new TaskFailed(
    "submission",
    `A task in a batch job cannot ${what} "${name}". Do that from the campaign and pass the result, or use slurm({ mode: "pilot" }).`,
  );
}
