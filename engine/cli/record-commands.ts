import fs from "node:fs";
import path from "node:path";
import { componentWork, summarize } from "../client/run-rows.ts";
import { compareRuns } from "../views/compare/compare-runs.ts";
import type { Comparison, Difference } from "../views/compare/comparison.ts";
import type { Tolerance } from "../views/compare/tolerance.ts";
import { outputFolder } from "../flow/output-files.ts";
import { isLive } from "../store/projection/rows.ts";
import { findRun } from "../store/runs/catalogue.ts";
import { cancelLeftJobs, cancelRun } from "../running/cancel.ts";
import { maskFor } from "../store/runs/known-keys.ts";
import { readRunRow, RunRecord } from "../store/runs/run-record.ts";
import { filesFolder } from "../values/file.ts";
import { cacheSavings, cacheWarnings } from "./cache-text.ts";
import { cancelledJobsText } from "./housekeeping-text.ts";
import { changeLines, earlierResultLines } from "./replay-text.ts";
import { jsonOf, outcomeJson, outcomeText } from "./run-text.ts";
import { storeJson, storeText } from "./store-text.ts";
import { duration, EXIT, outputMask, print, printJson, say, table } from "./terminal.ts";
import { usageOf, usageText } from "./usage-text.ts";
import { waitingFor } from "../store/projection/waiting.ts";
import { readNotices } from "../store/runs/notice-log.ts";

const MAX_ROWS = 200;
const MAX_DIFFERENCES = 10;

export function show(workspace: string, name: string, json = false): void {
  const record = new RunRecord(findRun(workspace, name));
  maskFor(workspace, [record.dir], outputMask);
  const { run } = record;
  const components = componentWork(record).map((row) => summarize(record, row));
  const unclaimed = record.tables.all("work").flatMap(({ uid, superseded }) => (superseded ? uid : []));
  const settings = jsonOf(record, run.settings);
  const usage = usageOf(workspace, record);
  const undelivered = readNotices(record.dir).flatMap(({ at, event, problem }) =>
    problem === undefined ? [] : { at, event, problem },
  );
  if (json) {
    const { campaign, fork, provenance, changes } = run;
    const earlierResults = run.earlierResults.map((earlier) => ({
      finished: earlier.finished,
      settings: jsonOf(record, earlier.settings),
      result: jsonOf(record, earlier.result),
    }));
    return printJson({
      ...outcomeJson(record),
      campaign,
      settings,
      components,
      fork,
      unclaimed,
      changes,
      earlierResults,
      provenance,
      usage,
      store: storeJson(record),
      waitingFor: waitingFor(run),
      limits: run.limits,
      meters: run.meters,
      undelivered,
    });
  }
  const { summary, result } = outcomeText(record);
  print(
    `${summary}\nCampaign: ${run.campaign}${run.file === null ? "" : ` (${run.file})`}\nSettings: ${JSON.stringify(settings)}`,
  );
  for (const { event, problem } of undelivered) print(`The notice "${event}" was not delivered: ${problem}.`);
  if (run.fork) print(`Forked from ${run.fork.parent} at ${run.fork.uid ?? `step ${run.fork.step}`}`);
  if (unclaimed.length > 0)
    print(`Recorded, but not asked for by the latest resume: ${unclaimed.slice(0, MAX_ROWS).join(", ")}`);
  for (const line of [...changeLines(run), ...cacheSavings(run), ...cacheWarnings(run)]) print(line);
  const rows = components
    .slice(0, MAX_ROWS)
    .map(({ uid, name: title, backend, state, reused, cachedFrom, attempts, cycle, started, finished }) => [
      uid,
      title,
      backend ?? "",
      cachedFrom ? `${state} (cached, from ${cachedFrom.run})` : reused ? `${state} (reused)` : state,
      String(attempts),
      String(cycle ?? ""),
      started === null || finished === null ? "" : duration(finished - started),
    ]);
  if (rows.length > 0)
    print(`\n${table([["UID", "NAME", "BACKEND", "STATE", "ATTEMPTS", "CYCLE", "TIME"], ...rows])}`);
  if (components.length > MAX_ROWS) print(`… and ${components.length - MAX_ROWS} more, which --json lists.`);
  const printed = outputFolder(record.dir);
  if (fs.existsSync(printed)) print(`\nWhat it printed is in ${printed}, in files named by uid.`);
  const files = filesFolder(record.dir);
  if (fs.existsSync(files)) print(`\nEach of its files is at ${path.join(files, "HASH", "NAME")}.`);
  const store = storeText(record);
  if (store) print(`\n${store}`);
  if (usage.run.calls > 0) print(`\n${usageText(usage)}`);
  for (const line of earlierResultLines(record)) print(`\n${line}`);
  if (result !== undefined) print(`\nResult: ${result}`);
}

export function compare(
  workspace: string,
  left: string,
  right: string,
  json = false,
  tolerance: Tolerance = {},
): void {
  const [a, b] = [new RunRecord(findRun(workspace, left)), new RunRecord(findRun(workspace, right))];
  maskFor(workspace, [a.dir, b.dir], outputMask);
  const comparison = compareRuns(a, b, tolerance);
  if (comparison.verdict !== "same") process.exitCode = EXIT.failure;
  if (json) return printJson({ left: a.run.id, right: b.run.id, ...comparison });
  const line = (found: Difference): string =>
    `  ${found.where}: ${found.left ?? "(absent)"} vs ${found.right ?? "(absent)"}`;
  const section = (title: string, all: Difference[]): void => {
    const more = all.length > MAX_DIFFERENCES ? ["  … and more, which --json lists."] : [];
    if (all.length > 0) print([title, ...all.slice(0, MAX_DIFFERENCES).map(line), ...more].join("\n"));
  };
  print(`${a.run.id} vs ${b.run.id}: ${verdictText(comparison)}`);
  const { differences, notes, verdict } = comparison;
  if (verdict === "unrelated") return;
  section("First difference:", differences.slice(0, 1));
  section(
    "Later differences in the work:",
    differences.slice(1).filter(({ area }) => area === "work"),
  );
  section(
    "In the result:",
    differences.slice(1).filter(({ area }) => area === "result"),
  );
  const titles = {
    settings: "Settings",
    metrics: "Metrics",
    state: "State",
    spans: "Other spans",
    duration: "Duration",
    ignored: "Ignored paths",
    unshared: "Keys that only one result has",
  };
  for (const [area, title] of Object.entries(titles)) {
    section(
      `${title} (shown, not counted):`,
      notes.filter((note) => note.area === area),
    );
  }
}

function verdictText({ verdict, agreeing, unshared }: Comparison): string {
  if (verdict === "same" && unshared !== undefined)
    return unshared > 0 ? "all that they share agrees." : "the same. The results agree.";
  if (verdict === "same") return `the same. The results and all ${agreeing} components agree.`;
  if (verdict === "same so far") return `the same so far (${agreeing} components), but not both have ended.`;
  return verdict === "unrelated" ? "they have nothing in common." : "different.";
}

export async function cancel(workspace: string, name: string): Promise<void> {
  const dir = findRun(workspace, name);
  const running = isLive(readRunRow(dir).status);
  const jobs = running ? 0 : await cancelLeftJobs(dir);
  if (jobs > 0) say(cancelledJobsText(jobs));
  else await cancelRun(dir);
  const { id, status } = readRunRow(dir);
  say(running || jobs > 0 ? `Run ${id} is ${status}.` : `Run ${id} was not running: it is ${status}.`);
}
