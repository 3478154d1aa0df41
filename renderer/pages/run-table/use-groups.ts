import { useMemo, useState } from "react";
import type {
  Direction,
  GroupQuestion,
  GroupsView,
  RunChoice,
  RunTableView,
} from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { usePreferences } from "../../connection/workspace.ts";
import { useParam } from "../../model/view-store.ts";
import type { TableColumn } from "./columns.ts";

/** In the address, for a table that the user has ungrouped. A setting's name has no comma. */
const UNGROUPED = ",";

export interface Grouping {
  active: boolean;
  question: GroupQuestion;
  /** Undefined while it is being worked out. */
  groups: GroupsView | undefined;
  error: string | undefined;
  setBy: (by: string[]) => void;
  setBetter: (better: Direction | null) => void;
  setReference: (label: string) => void;
}

/** The grouping that the address names, or else that of the latest sweep. Which way is better is kept for each metric. */
export function useGroups(
  choice: RunChoice,
  table: RunTableView | undefined,
  metric: TableColumn | undefined,
): Grouping {
  const [typed, setTyped] = useParam("group");
  const [reference, setReference] = useParam("against");
  const preferences = usePreferences();
  const [chosen, setChosen] = useState(new Map<string, Direction | null>());
  const rows = table?.rows;
  const measured = rows?.find((run) => metric?.value(run) !== undefined);
  const key = `better:${measured?.campaign}:${metric?.name}`;
  const kept = chosen.has(key) ? chosen.get(key) : preferences.getItem(key);
  const better = kept === "lower" || kept === "higher" ? kept : null;
  const by = typed?.split(",").filter(Boolean) ?? table?.swept ?? [];
  const active = by.length > 0 && metric !== undefined;
  const question: GroupQuestion = { ...choice, by, metric: metric?.name ?? "", better, reference };
  // Only runs that have ended count, so the points of the others change nothing.
  const version = useMemo(
    () => rows?.map(({ id, status, finished }) => `${id}${status}${finished}`).join() ?? "",
    [rows],
  );
  const { data: groups, error } = useQuery("runGroups", active ? [question, false] : null, { version });
  return {
    active,
    question,
    groups,
    error,
    setBy: (keys) => setTyped(keys.join() || UNGROUPED),
    setBetter: (direction) => {
      preferences.setItem(key, direction ?? "");
      setChosen(new Map(chosen).set(key, direction));
    },
    setReference,
  };
}
