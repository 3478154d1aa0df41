// What a window can ask about many runs at once.
import type { MetricSeries } from "../panes/answers.ts";
import type { Comparing, Direction, GroupsView } from "./groups-view.ts";
import type { RunFacts } from "./run-facts.ts";

export type { Direction, GroupsView };

/** A long setting is cut to the part that differs. */
export type RunTableRow = Omit<RunFacts, "lastSteps" | "sources">;

export interface RunChoice {
  campaign: string | null;
  filter: string;
}

export interface RunTableView {
  /** Those that are chosen, newest first. */
  rows: RunTableRow[];
  /** Why the filter cannot be meant. */
  problem: string | null;
  /** Of the whole workspace. */
  ids: string[];
  campaigns: string[];
  /** What to group by until the user has said: the settings that the latest campaign tried over several seeds. */
  swept: string[];
}

export interface GroupQuestion extends RunChoice, Comparing {
  by: string[];
  metric: string;
}

export interface RunTableQueries {
  /** Metrics and labels make no change notice, so this and `curves` are polled. */
  runTable(choice: RunChoice): Promise<RunTableView>;
  curves(runs: string[], metric: string, whole: boolean): Promise<Record<string, MetricSeries["points"]>>;
  /** Long mean curves are thinned unless `whole`. */
  runGroups(question: GroupQuestion, whole: boolean): Promise<GroupsView>;
  /** The text of the file, with these runs in this order. */
  runsCsv(runs: string[]): Promise<string>;
}
