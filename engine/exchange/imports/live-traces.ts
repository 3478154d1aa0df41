import { InputError } from "../../system/input-error.ts";
import { receiveCommands } from "../../store/runs/mailbox.ts";
import type { Signal } from "./signals.ts";
import { byTrace, TraceRun } from "./trace-run.ts";
import { hasEnded, type Arrival } from "./trace-top.ts";

/** A sender reports a span only when it has ended, so a trace can be silent for long and still be running. */
const SILENCE_MS = 10 * 60_000;
/** A smaller trace is written whole at each request. A larger one is left alone for some times what that took. */
const SMALL_TRACE = 500;
const REST_FACTOR = 8;

interface Live {
  run: TraceRun;
  restUntil: number;
  rewrite?: NodeJS.Timeout | undefined;
  silence: NodeJS.Timeout;
  stopListening(): void;
}

/** Owns the runs whose traces are still arriving, which therefore show as running. */
export class LiveTraces {
  private readonly open = new Map<string, Live>();

  constructor(
    private readonly workspace: string,
    private readonly report: (problem: string) => void,
  ) {}

  /** When it returns, the signals are in their runs' journals. */
  add(signals: Signal[]): void {
    for (const [traceId, records] of byTrace(signals, "The request")) {
      const live = this.open.get(traceId) ?? this.follow(traceId);
      const { run } = live;
      try {
        const fresh = run.add(records);
        const rest = live.restUntil - performance.now();
        live.silence.refresh();
        if (run.hasRoot || run.size <= SMALL_TRACE || rest <= 0) {
          this.write(live, "arriving");
        } else {
          run.append(fresh);
          live.rewrite ??= setTimeout(() => this.settle(live, "arriving"), rest);
        }
      } catch (error) {
        // What could not be written is forgotten, so that the sender's next try counts as new.
        this.forget(traceId);
        throw error;
      }
    }
  }

  close(): void {
    for (const traceId of this.open.keys()) this.end(traceId);
  }

  private follow(traceId: string): Live {
    const run = new TraceRun(this.workspace, traceId);
    const live: Live = {
      run,
      restUntil: 0,
      silence: setTimeout(() => this.end(traceId), SILENCE_MS),
      stopListening: receiveCommands(run.dir, ({ type }) => {
        if (type !== "cancel")
          throw new InputError("This run is a trace from another program. Control it there.");
        setImmediate(() => this.end(traceId));
      }),
    };
    this.open.set(traceId, live);
    return live;
  }

  /** A trace that turns out to be over is let go. */
  private write(live: Live, arrival: Arrival): void {
    clearTimeout(live.rewrite);
    live.rewrite = undefined;
    const started = performance.now();
    const top = live.run.write(arrival);
    live.restUntil = started + (performance.now() - started) * (1 + REST_FACTOR);
    if (hasEnded(top)) this.forget(live.run.traceId);
  }

  private settle(live: Live, arrival: Arrival): void {
    try {
      this.write(live, arrival);
    } catch (error) {
      this.report(`Run ${live.run.id} could not be written (${(error as Error).message}).`);
    }
  }

  private end(traceId: string): void {
    const live = this.open.get(traceId);
    if (live) this.settle(live, "stopped");
    this.forget(traceId);
  }

  private forget(traceId: string): void {
    const live = this.open.get(traceId);
    if (!live) return;
    this.open.delete(traceId);
    clearTimeout(live.rewrite);
    clearTimeout(live.silence);
    live.stopListening();
    live.run.release();
  }
}
