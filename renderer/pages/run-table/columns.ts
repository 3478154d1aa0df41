import type { RunTableRow } from "../../../engine/host/protocol.ts";
import { sortRows } from "../../widgets/table/sort-rows.ts";

/** Undefined where a run has none. */
export type Value = number | string | undefined;

export interface TableColumn {
  /** A setting and a metric may share a name, so it has the kind in front. */
  id: string;
  kind: "fact" | "setting" | "metric";
  name: string;
  value: (run: RunTableRow) => Value;
}

const fact = (name: string, value: TableColumn["value"]): TableColumn => ({
  id: name,
  kind: "fact",
  name,
  value,
});

export const FACTS = [
  fact("run", ({ labels, id }) => labels.name || id),
  fact("status", ({ status }) => status),
  fact("started", ({ started }) => started ?? undefined),
  fact("duration", ({ started, finished }) => (started && finished ? finished - started : undefined)),
  fact("size", ({ size }) => size ?? undefined),
];

const CAMPAIGN = fact("campaign", ({ campaign }) => campaign ?? undefined);

/** The settings that vary among these runs of one campaign, and all of their metrics. */
export function columnsOf(runs: RunTableRow[]): TableColumn[] {
  const keysIn = (part: "settings" | "metrics"): string[] => [
    ...new Set(runs.flatMap((run) => Object.keys(run[part]))),
  ];
  // A run that cannot be read has no settings, and must not make every one of them vary.
  const known = runs.filter(({ status }) => status !== "reading" && status !== "unreadable");
  const campaigns = [...new Set(known.map(({ campaign }) => campaign))];
  const families = campaigns.map((name) => known.filter(({ campaign }) => campaign === name));
  const varies = ({ value }: TableColumn): boolean =>
    families.some((family) => new Set(family.map(value)).size > 1);
  return [
    ...(campaigns.length > 1 ? [CAMPAIGN] : []),
    ...keysIn("settings").map(settingColumn).filter(varies),
    ...keysIn("metrics").map(metricColumn),
  ];
}

/** The setting or metric of this name, or else the first. */
export function chosenColumn(
  columns: TableColumn[],
  kind: TableColumn["kind"],
  name: string | null,
): TableColumn | undefined {
  const options = columns.filter((column) => column.kind === kind);
  return options.find((column) => column.name === name) ?? options[0];
}

function settingColumn(name: string): TableColumn {
  const value = ({ settings }: RunTableRow): Value => {
    const given = Object.hasOwn(settings, name) ? settings[name] : undefined;
    return given === undefined || typeof given === "number" ? given : String(given);
  };
  return { id: `setting.${name}`, kind: "setting", name, value };
}

export function metricColumn(name: string): TableColumn {
  const value = ({ metrics }: RunTableRow): Value =>
    Object.hasOwn(metrics, name) ? Number(metrics[name]) : undefined;
  return { id: `metric.${name}`, kind: "metric", name, value };
}

/** Whichever way it goes, NaN comes after every value, and a run with no value last. */
export function sorted(runs: RunTableRow[], { value }: TableColumn, descending: boolean): RunTableRow[] {
  const values = runs.map(value);
  const order = sortRows(runs.length, (row) => values[row] ?? null, descending ? -1 : 1);
  return order.map((row) => runs[row] as RunTableRow);
}
