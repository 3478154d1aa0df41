import type { ForkOrigin } from "../../../store/journal/control-records.ts";
import type { RunData, RunRow, StartRow } from "../../../store/projection/rows.ts";
import { counted } from "../../../system/counted.ts";
import { code, list, utc } from "./markdown.ts";
import { assignments } from "./settings-text.ts";

interface Event {
  at: number;
  text: string;
}

/** `others` are the workspace's runs, among which are its forks and its ancestors. */
export function historySection(data: RunData, others: RunRow[]): string[] {
  const { run, tables } = data;
  const forks = others.filter(({ fork }) => fork?.parent === run.id);
  const edits = tables.all("edits");
  const events: Event[] = [
    ...startsOf(data),
    ...edits.map(({ at, step, value }) => ({
      at,
      text: `The state was edited before step ${step}: ${[...assignments(data, value).values()].map(code).join(", ")}.`,
    })),
    ...ancestorsOf(run, others),
    ...forks.map(({ id, started, fork }) => ({
      at: started,
      text: `Run ${code(id)} was forked from this one ${pointOf(fork)}.`,
    })),
  ];
  const lines = events
    .sort((a, b) => a.at - b.at)
    .map(({ at, text }) => `${utc(at)}${run.fork && at < run.started ? ", before this fork" : ""}: ${text}`);
  const own = tables.all("starts").filter(({ at }) => !run.fork || at >= run.started).length;
  const kept = run.changes.map(
    ({ uid, text, verdict }) => `${verdict === "kept" ? "Kept" : "Stopped at"} ${code(uid)}: ${code(text)}`,
  );
  const more = run.changeCount - kept.length;
  return [
    "## Resumes, edits and forks",
    `${counted(Math.max(0, own - 1), "resume")}, ${counted(edits.length, "edit")} of the state, and ${counted(forks.length, "fork")} of this run in its workspace.`,
    list(lines),
    ...(kept.length > 0
      ? [
          "The last start met recorded work that no longer fitted:",
          list(more > 0 ? [...kept, `And ${counted(more)} more.`] : kept),
        ]
      : []),
  ];
}

function startsOf(data: RunData): Event[] {
  const { run, tables } = data;
  const starts = tables.all("starts");
  const firstOwn = starts.findIndex(({ at }) => !run.fork || at >= run.started);
  return starts.map((start, index) => {
    const before = starts[index - 1];
    const what = !before ? "" : index === firstOwn ? ", the fork's first" : ", a resume";
    const unended =
      index === starts.length - 1
        ? `It is ${run.status}`
        : index === firstOwn - 1
          ? "The fork leaves it here"
          : "It was interrupted";
    const ending = start.ending ? `It ended as ${start.ending.status} at ${utc(start.ending.at)}` : unended;
    const sentences = [
      `Start ${index + 1}${what}`,
      ...(before ? changesIn(data, before, start) : []),
      ending,
    ];
    return { at: start.at, text: `${sentences.join(". ")}.` };
  });
}

function changesIn(data: RunData, before: StartRow, after: StartRow): string[] {
  const [old, given] = [assignments(data, before.settings), assignments(data, after.settings)];
  const settings = [...new Set([...old.keys(), ...given.keys()])].filter(
    (key) => old.get(key) !== given.get(key),
  );
  const shown = (line: string | undefined, key: string): string =>
    line === undefined ? `no ${code(key)}` : code(line);
  const [earlier, later] = [before.provenance?.sources ?? {}, after.provenance?.sources ?? {}];
  const files = Object.keys(later).filter((file) => file in earlier && earlier[file] !== later[file]);
  const commit = after.provenance?.gitCommit;
  return [
    settings.length > 0 &&
      `Settings: ${settings.map((key) => `${shown(given.get(key), key)} in place of ${shown(old.get(key), key)}`).join(", ")}`,
    files.length > 0 && `Files changed: ${files.map(code).join(", ")}`,
    commit !== before.provenance?.gitCommit && `Commit: ${commit ? code(commit) : "none"}`,
    after.retryFailed && "Failed work was tried again",
    after.discarded > 0 && `It discarded ${counted(after.discarded, "recorded outcome")}`,
  ].filter((change) => change !== false);
}

function ancestorsOf(run: RunRow, others: RunRow[]): Event[] {
  if (!run.fork) return [];
  const { parent } = run.fork;
  const found = others.find(({ id }) => id === parent);
  const gone = found ? "" : " That run is not in this workspace.";
  const event = {
    at: run.started,
    text: `Run ${code(run.id)} was forked from ${code(parent)} ${pointOf(run.fork)}.${gone}`,
  };
  const rest = others.filter((other) => other !== found);
  return [...(found ? ancestorsOf(found, rest) : []), event];
}

function pointOf(fork: ForkOrigin | null): string {
  return `before ${fork?.uid ? code(fork.uid) : `step ${fork?.step}`}`;
}
