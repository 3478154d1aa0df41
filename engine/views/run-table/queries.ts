import type { Store } from "../../store/index/store.ts";
import { isInputError } from "../../system/input-error.ts";
import type { Answers } from "../panes/answering.ts";
import { shortByCampaign } from "../panes/run-list.ts";
import { RunTable } from "./run-table.ts";
import { seedOf } from "./counted-runs.ts";
import { filterRuns } from "./filter.ts";
import type { RunChoice, RunTableQueries } from "./protocol.ts";
import type { RunFacts } from "./run-facts.ts";
import { runsCsv } from "./runs-csv.ts";
import { comparedKeys, settingAt } from "../panes/flat-settings.ts";

const MAX_CURVE_POINTS = 400;

export function runTableQueries(store: Store): Answers<RunTableQueries> {
  const table = new RunTable(store);
  return {
    async runTable(choice) {
      const all = await table.rows();
      const campaigns = [...new Set(all.flatMap(({ campaign }) => campaign ?? []))].sort();
      const workspace = { ids: all.map(({ id }) => id), campaigns };
      try {
        const runs = chosen(all, choice);
        const rows = shortByCampaign(runs).map(({ lastSteps: _steps, sources: _sources, ...row }) => row);
        return { ...workspace, rows, problem: null, swept: sweptSettings(runs) };
      } catch (error) {
        if (!isInputError(error)) throw error;
        return { ...workspace, rows: [], problem: error.message, swept: [] };
      }
    },
    curves: (runs, metric, whole) => table.curves(runs, metric, whole),
    async runGroups(question, whole) {
      // Only now, so that the statistics do not slow a host's start.
      const [{ groupRuns }, { groupsView }] = await Promise.all([
        import("./groups.ts"),
        import("./groups-view.ts"),
      ]);
      const all = await table.rows();
      const grouping = groupRuns(chosen(all, question), all, question.by, question.metric);
      const ids = grouping.groups.flatMap(({ runs }) => runs.map(({ id }) => id));
      const curves = await table.curves(ids, grouping.metric, true);
      return groupsView(grouping, question, (id) => curves[id] ?? [], whole ? Infinity : MAX_CURVE_POINTS);
    },
    async runsCsv(ids) {
      const byId = new Map((await table.rows()).map((run) => [run.id, run]));
      return runsCsv(ids.flatMap((id) => byId.get(id) ?? []));
    },
  };
}

function chosen(all: RunFacts[], { campaign, filter }: RunChoice): RunFacts[] {
  return filterRuns(
    all.filter((run) => campaign === null || run.campaign === campaign),
    filter,
  );
}

function sweptSettings(runs: RunFacts[]): string[] {
  const known = runs.filter(({ status }) => status !== "reading" && status !== "unreadable");
  const latest = known.filter(({ campaign }) => campaign === known[0]?.campaign);
  const keys = comparedKeys(latest.map(({ settings }) => settings));
  const groupOf = ({ settings }: RunFacts): string =>
    JSON.stringify(keys.map((key) => settingAt(settings, key)));
  const trials = new Set(latest.map((run) => `${groupOf(run)} ${seedOf(run)}`));
  return trials.size > new Set(latest.map(groupOf)).size ? keys : [];
}
