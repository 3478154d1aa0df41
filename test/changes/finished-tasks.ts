import type { Execution } from "./lab.ts";

/** The tasks whose results the journal holds. They are known by what they were called with, and not by the engine's keys. */
export class FinishedTasks {
  private readonly byUid = new Map<string, Execution>();

  get all(): Execution[] {
    return [...this.byUid.values()];
  }

  /** `records` are those that the start left in the journal. */
  add(executions: Execution[], records: any[]): void {
    const states = new Map<string, string | undefined>();
    for (const { t, uid, state } of records) if (t === "submit" || t === "end") states.set(uid, state);
    for (const uid of states.keys()) this.byUid.delete(uid);
    // A task runs again when one whose future it was given has.
    this.forget(({ after }) => executions.some(({ uid, identity }) => identity === after && states.has(uid)));
    for (const execution of executions)
      if (states.get(execution.uid) === "done") this.byUid.set(execution.uid, execution);
  }

  forget(test: (finished: Execution) => boolean): void {
    for (const [uid, finished] of this.byUid) if (test(finished)) this.byUid.delete(uid);
  }

  /** The finished tasks that are among a start's executions once more. */
  repeatedIn(executions: Execution[]): Execution[] {
    const ran = new Set(executions.map(({ identity }) => identity));
    return this.all.filter(({ identity, after }) => ran.has(identity) && !(after && ran.has(after)));
  }
}
