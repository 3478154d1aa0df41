// A graph's store in `flowscope show`.
import { parseUid } from "../flow/uid.ts";
import { storeItems } from "../store/projection/graph-store.ts";
import type { RunData } from "../store/projection/rows.ts";
import { storeView } from "../views/panes/graph-store.ts";
import { jsonOf } from "./run-text.ts";
import { table } from "./terminal.ts";

const MAX_ITEMS = 50;

export function storeJson(data: RunData): object[] {
  return storeItems(data.tables).map(({ store, namespace, key, value = null, thread, step, node, at }) => ({
    namespace,
    key,
    value: jsonOf(data, value),
    store,
    cycle: parseUid(thread).number - 1,
    step: step ?? null,
    node: node ?? null,
    updated: at,
  }));
}

export function storeText(data: RunData): string | undefined {
  const view = storeView(data, "", MAX_ITEMS);
  if (!view?.total) return undefined;
  const rows = view.items.map(({ store, namespace, key, step, preview }) => [
    `${store === null ? "" : `${store}: `}${namespace.join("/")}`,
    key,
    String(step ?? ""),
    preview,
  ]);
  const more = view.total > MAX_ITEMS ? `\n… and ${view.total - MAX_ITEMS} more, which --json lists.` : "";
  return `Store:\n${table([["NAMESPACE", "KEY", "STEP", "VALUE"], ...rows])}${more}`;
}
