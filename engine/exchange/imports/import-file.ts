// Makes runs of traces and summaries from elsewhere.
//
// The result is an ordinary journal, so no view knows the difference. Importing the same thing again changes nothing.
import { InputError } from "../../system/input-error.ts";
import { userText } from "../../system/user-text.ts";
import { isJaegerTrace, readJaeger } from "./jaeger-json.ts";
import { jsonDocuments } from "./json-documents.ts";
import { checkFileSize } from "./limits.ts";
import { readOtlp } from "./otlp-json.ts";
import { readPythonLog, readPythonSpan } from "./python-json.ts";
import { unwrap } from "./server-replies.ts";
import type { Reading } from "./signals.ts";
import { readSummary } from "./summary.ts";
import { byTrace, TraceRun } from "./trace-run.ts";
import type { Arrival } from "./trace-top.ts";

export interface Imported {
  /** `added` counts what the run did not have in that form: spans and events, or 1 for a summary or a packed run. */
  runs: { id: string; added: number }[];
  /** What was left out, and why. */
  notes: string[];
  /** The file was a pack. */
  packed?: true;
}

const FORMATS =
  "Flowscope imports its own packs, OTLP JSON, the JSON of Jaeger and of Tempo, the span and log JSON of Python's OpenTelemetry SDK, and campaign_summary.json.";

/** The whole file is read and checked before any run is touched. */
export function importFile(workspace: string, name: string, bytes: Uint8Array): Imported {
  checkFileSize(name, bytes.length);
  const { documents, cut } = withFormats(() => jsonDocuments(userText(bytes, name), name));
  const reading: Reading = { signals: [], refused: [], traceless: 0 };
  const summaries: ReturnType<typeof readSummary>[] = [];
  let metrics = 0;
  const warnings: string[] = [];
  for (const { value, line } of documents) {
    const where = `${name}, line ${line}`;
    for (const document of [value].flat().flatMap((one) => unwrap(one, warnings))) {
      const has = (...keys: string[]): boolean =>
        keys.some((key) => Object.hasOwn(Object(document) as object, key));
      let problem: string | undefined;
      if (has("resourceSpans", "resourceLogs")) problem = readOtlp(document, reading);
      else if (isJaegerTrace(document)) problem = readJaeger(document, reading);
      else if (has("context") && has("start_time", "parent_id")) readPythonSpan(document, reading);
      else if (has("severity_number", "observed_timestamp")) readPythonLog(document, reading);
      else if (has("resourceMetrics", "resource_metrics")) metrics++;
      else if (has("stop_reason") && has("cycles", "best_x")) summaries.push(readSummary(document, name));
      else throw new InputError(`${where}: this is ${kindOf(document)}. ${FORMATS}`);
      problem ??= reading.refused[0];
      if (problem !== undefined) throw new InputError(`${where}: ${problem}. Nothing was imported.`);
    }
  }
  const notes = [
    ...warnings.map((warning) => `${name} may lack spans. Its server said: ${warning}`),
    cut === undefined
      ? []
      : `${name} is cut off: what starts at line ${cut} is incomplete, and was left out.`,
    reading.traceless === 0 ? [] : `Log records that belong to no trace were left out: ${reading.traceless}.`,
    metrics === 0 ? [] : "Metrics were left out: only spans and log records are imported.",
  ].flat();
  if (reading.signals.length + summaries.length === 0)
    throw new InputError(
      [`${name} has no span to import.`, ...(notes.length > 0 ? notes : [FORMATS])].join(" "),
    );
  const traces = writeTraces(
    workspace,
    name,
    reading,
    cut === undefined && warnings.length === 0 ? "whole" : "stopped",
  );
  return {
    runs: [...traces.runs, ...summaries.map((write) => write(workspace))],
    notes: [...notes, ...traces.notes],
  };
}

/** Every run is claimed before any is written, so that one which is still being received stops them all. */
function writeTraces(workspace: string, name: string, { signals }: Reading, arrival: Arrival): Imported {
  const claimed: { run: TraceRun; added: number }[] = [];
  try {
    for (const [traceId, records] of byTrace(signals, name)) {
      const run = new TraceRun(workspace, traceId);
      const fresh = new Set(run.add(records).map(({ t, id }) => `${t} ${id}`));
      claimed.push({ run, added: fresh.size });
    }
    const inferred = claimed.filter(({ run }) => run.write(arrival).inferred).length;
    const which = claimed.length === 1 ? "the top span" : `the top span of ${inferred} of the traces`;
    const note = `The parent of ${which} is not in the file. It is taken to be in another program, so the run ends with that span.`;
    return {
      runs: claimed.map(({ run, added }) => ({ id: run.id, added })),
      notes: inferred > 0 ? [note] : [],
    };
  } finally {
    for (const { run } of claimed) run.release();
  }
}

function withFormats<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new InputError(`${(error as Error).message} Nothing was imported. ${FORMATS}`, { cause: error });
  }
}

function kindOf(document: unknown): string {
  if (typeof document !== "object" || document === null || Array.isArray(document))
    return "not a JSON object";
  const keys = Object.keys(document);
  if (keys.includes("nbformat")) return "a Jupyter notebook";
  if (keys.includes("graphs")) return "a LangGraph project, which `flowscope run` starts";
  if (keys.includes("traces") && keys.includes("metrics"))
    return "the result of a search in Tempo, which lacks the spans: export one trace by its id";
  if (keys.includes("spanPrefix"))
    return "a run's journal: use `flowscope pack`, or copy the run's folder into .flowscope/runs instead";
  if (keys.some((key) => /^resource_(spans|logs)$/.test(key)))
    return "OTLP with snake_case keys, where OTLP JSON has lowerCamelCase";
  return `JSON of another kind, with ${keys.length === 0 ? "no keys" : `the keys ${keys.slice(0, 6).join(", ").slice(0, 120)}`}`;
}
