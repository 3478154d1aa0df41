import { parseUid } from "../../flow/uid.ts";
import { storeItems } from "../../store/projection/graph-store.ts";
import type { RunData, StoreWriteRow } from "../../store/projection/rows.ts";
import { readable } from "../../store/projection/work-values.ts";
import { previewFor } from "./values.ts";

export interface StoreItem extends Pick<
  StoreWriteRow,
  "id" | "namespace" | "key" | "step" | "node" | "refusal"
> {
  /** Null when the run has only one. */
  store: string | null;
  cycle: number;
  preview: string;
}

export interface StoreView {
  /** How many items there are, and how many of them the filter keeps. */
  total: number;
  matching: number;
  items: StoreItem[];
}

/** What the graphs have put in their store. `filter` is a part of `namespace/key`. Null if they have written nothing. */
export function storeView(data: RunData, filter: string, limit: number): StoreView | null {
  const all = storeItems(data.tables);
  if (all.length === 0 && data.tables.all("storeWrites").length === 0) return null;
  const several = all.some(({ store }) => store !== all[0]?.store);
  const wanted = filter.trim().toLowerCase();
  const matching = all.filter(({ namespace, key }) =>
    [...namespace, key].join("/").toLowerCase().includes(wanted),
  );
  const items = matching.slice(0, limit).map((row): StoreItem => {
    const { id, namespace, key, step, node, refusal } = row;
    const preview = previewFor(data, { of: "store", id })(readable(data, row.value ?? null));
    const [store, cycle] = [several ? row.store : null, parseUid(row.thread).number - 1];
    return { id, namespace, key, step, node, refusal, store, cycle, preview };
  });
  return { total: all.length, matching: matching.length, items };
}
