// LangGraph's `InMemoryStore`, as the run records and restores it.
//
// It stays the user's own object, with its index, since a campaign may fill it before a cycle and read it after.
import { randomBytes } from "node:crypto";
import type { RunnableConfig } from "@langchain/core/runnables";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import { AsyncBatchedStore, type Item, type Operation, type PutOperation } from "@langchain/langgraph";
import { messageOf } from "../../flow/errors.ts";
import { describe } from "../../flow/future.ts";
import { itemId } from "../../store/journal/store-records.ts";
import { now } from "../../system/clock.ts";
import { decode } from "../../values/decode.ts";
import { encode } from "../../values/encode.ts";
import type { CycleStore, GraphStore, ItemWrite } from "../graph-store.ts";
import type { Pregel } from "./pregel.ts";

/** The key in `configurable` under which a node's code finds its cycle's `StoreWriter`. */
export const STORE_WRITER = "__flowscope_store_writer";

export interface StoreWriter {
  store: CycleStore | undefined;
  written(write: ItemWrite): void;
}

/** With its private parts, which can write an item at once and embed it later. */
interface InMemoryStore {
  indexConfig?: { embeddings: { embedDocuments(texts: string[]): Promise<number[][]> } };
  batch(operations: Operation[]): Promise<unknown[]>;
  getOperation(address: Pick<Item, "namespace" | "key">): Item | null;
  putOperation(put: PutOperation): void;
  extractTexts(puts: PutOperation[]): Record<string, unknown>;
  insertVectors(texts: Record<string, unknown>, vectors: number[][]): void;
}

/** An item as one write left it. One with no id was there before any that is recorded. */
interface Version {
  id?: string;
  put(): PutOperation;
  at: number;
}

interface BatchedStore {
  lg_name?: string;
  store: object;
  running: boolean;
  enqueueOperation(this: BatchedStore, operation: Operation): Promise<unknown>;
}

const recorded = new WeakMap<object, RecordedStore>();

/** A subclass may keep its items elsewhere, so it counts as a store of the user's own. */
export function cycleStore(graph: Pregel, config: unknown, dir: string): CycleStore | undefined {
  const storeIn = (holder: unknown): BatchedStore | undefined =>
    (Object(holder) as { store?: BatchedStore }).store;
  const outer = storeIn(config) ?? storeIn(graph.config) ?? storeIn(graph);
  // A node that hands on its own config hands on the queue in front of its store.
  const given = outer?.lg_name === "AsyncBatchedStore" ? outer.store : outer;
  if (!given) return undefined;
  const kind = given.constructor.name;
  if (!/^(In)?MemoryStore$/.test(kind) || !("putOperation" in given)) return kind;
  const store = recorded.get(given) ?? new RecordedStore(given as unknown as InMemoryStore);
  recorded.set(given, store);
  store.dir = dir;
  return store;
}

// Nodes get their store behind a queue, which loses who is calling. A store in memory gains nothing by it.
const queue = AsyncBatchedStore.prototype as unknown as BatchedStore;
// oxlint-disable-next-line typescript/unbound-method
const { enqueueOperation } = queue;
queue.enqueueOperation = async function (operation) {
  if (!this.running || !recorded.has(this.store)) return enqueueOperation.call(this, operation);
  return (await (this.store as InMemoryStore).batch([operation]))[0];
};

class RecordedStore implements GraphStore {
  /** The run's folder, for the codec. */
  dir = "";
  /** By item, the oldest first. */
  private readonly versions = new Map<string, Version[]>();
  /** The item of each write that may yet be undone. */
  private readonly items = new Map<string, string>();
  /** Restored items are embedded only when a search needs them, since that may cost money. */
  private readonly unembedded = new Map<string, PutOperation>();
  private embedding: Promise<unknown> = Promise.resolve();

  constructor(private readonly store: InMemoryStore) {
    const batch = store.batch.bind(store);
    Object.defineProperty(store, "batch", {
      value: (operations: Operation[]) => this.batch(operations, batch),
      configurable: true,
      writable: true,
    });
  }

  restore(writes: ItemWrite[]): void {
    for (const write of writes) {
      this.remember(write);
      this.show(this.add(write));
    }
  }

  undo(ids: string[]): void {
    for (const id of ids) {
      const versions = this.versions.get(this.items.get(id) ?? "") ?? [];
      const position = versions.findIndex((version) => version.id === id);
      this.items.delete(id);
      if (position < 1) continue;
      versions.splice(position, 1);
      if (position === versions.length) this.show(versions[position - 1] as Version);
    }
  }

  settle(ids: string[]): void {
    for (const id of ids) {
      const versions = this.versions.get(this.items.get(id) ?? "") ?? [];
      versions.splice(
        0,
        Math.max(
          0,
          versions.findIndex((version) => version.id === id),
        ),
      );
      this.items.delete(id);
    }
  }

  private async batch(operations: Operation[], batch: InMemoryStore["batch"]): Promise<unknown[]> {
    const config = AsyncLocalStorageProviderSingleton.getRunnableConfig() as RunnableConfig | undefined;
    const writer = config?.configurable?.[STORE_WRITER] as StoreWriter | undefined;
    const puts = operations.filter((operation) => "value" in operation);
    const writes = writer?.store === this ? puts.map((put) => this.writeOf(put)) : [];
    if (this.store.indexConfig && operations.some((operation) => "query" in operation && operation.query))
      await this.embedRestored();
    for (const write of writes) this.remember(write);
    const results = await batch(operations);
    for (const put of puts) this.unembedded.delete(itemId(put));
    if (writes.length === 0) for (const put of puts) this.versions.delete(itemId(put));
    for (const write of writes) {
      this.remember(write);
      this.add(write);
      writer?.written(write);
    }
    return results;
  }

  /** A value that the codec refuses is put all the same, as it would be without Flowscope. */
  private writeOf({ namespace, key, value, index }: PutOperation): ItemWrite {
    const id = randomBytes(9).toString("base64url");
    const write = { id, at: now(), namespace: [...namespace], key: String(key), index };
    try {
      return value === null ? write : { ...write, value: encode(value, { dir: this.dir, label: "value" }) };
    } catch (error) {
      return { ...write, value: describe(value, this.dir), refusal: messageOf(error) };
    }
  }

  /** Keeps what the item is before its first recorded write. */
  private remember({ namespace, key }: ItemWrite): void {
    const item = itemId({ namespace, key });
    if (this.versions.has(item)) return;
    const { value = null, updatedAt } = this.store.getOperation({ namespace, key }) ?? {};
    this.versions.set(item, [{ put: () => ({ namespace, key, value }), at: updatedAt?.getTime() ?? 0 }]);
  }

  private add(write: ItemWrite): Version {
    const { id, at, namespace, key, index } = write;
    const { dir } = this;
    // From its encoding, since nodes change in place what the store has given them.
    const live = write.refusal ? (this.store.getOperation(write)?.value ?? null) : null;
    const value = (): Item["value"] | null =>
      write.value === undefined ? null : (live ?? (decode(write.value, { dir }) as Item["value"]));
    const version = {
      id,
      at,
      put: () => ({ namespace, key, value: value(), ...(index !== undefined && { index }) }),
    };
    this.versions.get(itemId(write))?.push(version);
    this.items.set(id, itemId(write));
    return version;
  }

  private show(version: Version): void {
    const { store } = this;
    const put = version.put();
    const isNew = store.getOperation(put) === null;
    store.putOperation(put);
    const time = new Date(version.at);
    Object.assign(store.getOperation(put) ?? {}, { updatedAt: time }, isNew && { createdAt: time });
    if (store.indexConfig) this.unembedded.set(itemId(put), put);
  }

  private embedRestored(): Promise<unknown> {
    const { store, unembedded } = this;
    const embed = async (): Promise<void> => {
      const puts = [...unembedded.values()];
      const texts = store.extractTexts(puts);
      if (Object.keys(texts).length > 0)
        store.insertVectors(
          texts,
          (await store.indexConfig?.embeddings.embedDocuments(Object.keys(texts))) ?? [],
        );
      for (const put of puts) if (unembedded.get(itemId(put)) === put) unembedded.delete(itemId(put));
    };
    this.embedding = this.embedding.then(embed, embed);
    return this.embedding;
  }
}
