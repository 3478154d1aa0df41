// The items of graphs' stores, from the writes that stand.
import type { DiscardRecord } from "../journal/replay-records.ts";
import { isDiscardedBy, itemId, type StoreRecord, type UnstoreRecord } from "../journal/store-records.ts";
import type { RunData, StoreWriteRow, Tables } from "./rows.ts";

export function projectStore(tables: Tables, record: StoreRecord | UnstoreRecord | DiscardRecord): void {
  if (record.t === "store") {
    const { t: _type, ...row } = record;
    return tables.put("storeWrites", row.id, row);
  }
  const undone =
    record.t === "unstore"
      ? record.ids.flatMap((id) => tables.get("storeWrites", id) ?? [])
      : tables.all("storeWrites").filter((row) => !row.undone && isDiscardedBy(record, row));
  for (const row of undone) tables.put("storeWrites", row.id, { ...row, undone: true });
}

/** The write that each item is from, by store, namespace and key. */
export function storeItems(tables: RunData["tables"]): StoreWriteRow[] {
  const rows = tables.all("storeWrites").filter(({ undone }) => !undone);
  const cycles = [...new Set(rows.map(({ thread }) => thread))];
  const leftOut = new Set(cycles.filter((uid) => tables.get("work", uid)?.superseded));
  const standing = rows.filter(({ thread }) => !leftOut.has(thread)).sort((a, b) => a.seq - b.seq);
  const { compare } = new Intl.Collator("en", { numeric: true });
  return [...new Map(standing.map((row) => [row.store + itemId(row), row]))]
    .filter(([, { value }]) => value !== undefined)
    .sort(([a], [b]) => compare(a, b))
    .map(([, row]) => row);
}
