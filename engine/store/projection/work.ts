import type {
  EndEvent,
  FailingEvent,
  FlowEvent,
  MetricEvent,
  PlacedEvent,
  SubmitEvent,
  WorkState,
} from "../../flow/events.ts";
import type { ErrorSummary } from "../../values/error-summary.ts";
import type { AttemptRow, WorkRow } from "./rows.ts";
import type { Stored } from "../journal/value-reader.ts";
import { errorOf, placed, type Projection } from "./projection.ts";

type WorkEvent = Exclude<FlowEvent<Stored>, MetricEvent<Stored> | FailingEvent>;

export function projectWork(projection: Projection, event: WorkEvent): void {
  const { tables } = projection;
  const row = event.t === "submit" ? submitted(projection, event) : tables.get("work", event.uid);
  if (!row) return;
  switch (event.t) {
    case "submit":
      break;
    case "placed":
      jobPlaced(projection, row, event);
      break;
    case "start": {
      const { attempt, execution, slot = null, slots, cpus, worker = null, at } = event;
      // A cluster's job that was requeued, or that a resume has taken over, is still one execution.
      if (row.history.at(-1)?.execution === execution) row.history.pop();
      endAttempt(row, "cancelled", at, null);
      row.history.push({
        attempt,
        execution,
        slot,
        slots,
        cpus,
        worker,
        state: "running",
        started: at,
        finished: null,
        error: null,
      });
      row.attempts = attempt;
      row.started ??= at;
      move(projection, row, "running");
      break;
    }
    case "program": {
      const { execution, argv, executable, target } = event;
      const attempt = row.history.findLast((one) => one.execution === execution);
      if (attempt) attempt.program = { argv, executable, target };
      break;
    }
    case "retry":
      endAttempt(row, "failed", event.at, errorOf(projection, event.error));
      Object.assign(row.history.at(-1) ?? {}, { delayMs: event.delayMs });
      move(projection, row, "pending");
      break;
    case "ready":
      row.agentState = event.agentState;
      if (event.tick !== undefined) row.ticked = true;
      break;
    case "end":
      ended(projection, row, event);
  }
  tables.put("work", row.uid, row);
}

export function closeWork(projection: Projection, at: number): void {
  for (const row of projection.tables.unfinishedWork?.() ?? projection.tables.all("work")) {
    if (row.finished !== null) continue;
    endAttempt(row, "cancelled", at, null);
    row.finished = at;
    move(projection, row, "cancelled");
    projection.tables.put("work", row.uid, row);
  }
}

/** When a resume begins, every outcome stands until its uid is submitted again or reported as unclaimed. */
export function keepWork({ tables }: Projection): void {
  for (const row of tables.all("work")) {
    const reused = row.state !== "cancelled";
    if (row.reused !== reused || row.superseded)
      tables.put("work", row.uid, { ...row, reused, superseded: false });
  }
}

/** A uid is submitted again when a resume runs it again; its earlier attempts stay in its history. */
function submitted(projection: Projection, event: SubmitEvent<Stored>): WorkRow {
  const { run, tables } = projection;
  const earlier = tables.get("work", event.uid);
  if (event.kind === "task") {
    if (earlier) run.tasks[earlier.state]--;
    run.tasks.pending++;
  }
  if (event.kind === "cycle") run.cycle = event.place?.cycle ?? null;
  return {
    uid: event.uid,
    kind: event.kind,
    name: event.name,
    key: event.key,
    owner: event.owner,
    span: event.span ?? null,
    backend: event.backend ?? null,
    service: event.service ?? null,
    graph: earlier?.graph ?? null,
    ...(event.kind === "cycle" && { after: event.fingerprint?.after?.uid, firstStep: earlier?.firstStep }),
    command: event.command ?? false,
    python:
      event.runtime === "python" ||
      (event.service !== undefined && tables.get("work", event.service)?.python === true),
    ...placed(event.place),
    state: "pending",
    reused: false,
    superseded: false,
    submitted: earlier?.submitted ?? event.at,
    started: earlier?.started ?? null,
    finished: null,
    attempts: earlier?.attempts ?? 0,
    history: earlier?.history ?? [],
    jobs: earlier?.jobs,
    args: event.args,
    parameters: event.parameters,
    version: event.version,
    anew: event.anew,
    dependencies: event.dependencies ?? [],
    result: null,
    error: null,
    causes: [],
    agentState: earlier?.agentState,
    ticked: earlier?.ticked,
  };
}

function jobPlaced(projection: Projection, row: WorkRow, event: PlacedEvent): void {
  const { execution, job, node, reason, requeues, at } = event;
  row.jobs ??= [];
  const { jobs } = row;
  const earlier = jobs.at(-1)?.execution === execution ? jobs.pop() : undefined;
  jobs.push({ execution, job, node, reason, requeues, queued: earlier?.queued ?? at });
  if (reason === null) return;
  endAttempt(row, "cancelled", at, null);
  move(projection, row, "pending");
}

function ended(projection: Projection, row: WorkRow, event: EndEvent<Stored>): void {
  row.result = event.state === "done" ? event.value : null;
  row.error = event.state === "failed" ? errorOf(projection, event.value) : null;
  row.causes = event.causes ?? [];
  row.finished = event.at;
  endAttempt(row, event.state, event.at, row.error);
  move(projection, row, event.state);
  const service = row.service === null ? undefined : projection.tables.get("work", row.service);
  if (!service) return;
  if (service.ticked) row.stateBefore = service.agentState;
  if (event.agentState !== undefined) {
    service.agentState = event.agentState;
    projection.tables.put("work", service.uid, service);
  }
  row.agentState = service.agentState;
}

function endAttempt(row: WorkRow, state: AttemptRow["state"], at: number, error: ErrorSummary | null): void {
  const last = row.history.at(-1);
  if (last?.finished === null) Object.assign(last, { state, finished: at, error });
}

function move({ run }: Projection, row: WorkRow, state: WorkState): void {
  if (row.kind === "task") {
    run.tasks[row.state]--;
    run.tasks[state]++;
  }
  row.state = state;
}
