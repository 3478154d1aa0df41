// The thread that reads a workspace's journals and writes its index, so that the host's own never waits for either.
import { setTimeout as sleep, setImmediate as nextTurn } from "node:timers/promises";
import { parentPort, workerData, type MessagePort } from "node:worker_threads";
import { createBirpc } from "birpc";
import { KEEP_ERROR_NAMES } from "../../system/error-names.ts";
import { InputError } from "../../system/input-error.ts";
import { abandonedIndexes, discardIndex } from "../runs/index-folder.ts";
import { Catalogue } from "./catalogue.ts";
import type { IndexerCalls, IndexerEvents, IndexState } from "./indexer-calls.ts";
import { RunIndex } from "./run-index.ts";

/** Journals are polled, because a write on another host raises no event on this one. */
const LIVE_POLL_MS = 30;
const MIN_SCAN_MS = 400;
const MAX_SCAN_MS = 2000;
/** With many runs or a slow file system, the rest between scans is this many times as long as one takes. */
const REST_PER_SCAN = 20;
/** The longest that one run, or the list, keeps the host's calls waiting, give or take a chunk. */
const SLICE_MS = 40;
/** Long enough for a saved catalogue to be checked, so that the first list is whole. */
const FIRST_SLICE_MS = 150;
/** Tidying waits until the window has had its first answers. */
const TIDY_AFTER_MS = 3000;

const workspace = workerData as string;
const port = parentPort as MessagePort;
const catalogue = new Catalogue(workspace);
const opened = new Map<string, RunIndex>();
const told = new WeakSet<IndexState>();
let nextScan = -Infinity;
let timer: NodeJS.Timeout | undefined;

function poll(): void {
  const began = performance.now();
  const scanning = began >= nextScan;
  if (scanning) catalogue.scan();
  catalogue.advance(scanning, performance.now() + (timer ? SLICE_MS : FIRST_SLICE_MS));
  const rest = REST_PER_SCAN * (performance.now() - began);
  if (scanning) nextScan = began + Math.max(MIN_SCAN_MS, Math.min(rest, MAX_SCAN_MS));
  for (const [id, index] of opened) {
    if (!catalogue.has(id)) calls.release(id);
    else if (scanning || index.behind || index.live) index.advance(performance.now() + SLICE_MS);
  }
  tell(scanning);
  if (scanning && !catalogue.behind) catalogue.save();
  clearTimeout(timer);
  timer = setTimeout(
    poll,
    catalogue.behind || [...opened.values()].some(({ behind }) => behind) ? 0 : LIVE_POLL_MS,
  );
}

/** Each notice brings the window's questions, so what is being read for the first time waits unless `all` is asked. */
function tell(all: boolean): void {
  const due = [...opened].filter(
    ([, { state, behind }]) => !told.has(state) && (all || !behind || state.progress === 1),
  );
  const headlines = all || !catalogue.behind ? catalogue.takeChanges() : [];
  for (const [, { state }] of due) told.add(state);
  if (headlines.length + due.length > 0)
    void host.changed(
      headlines,
      due.map(([id, { state }]) => [id, state]),
    );
}

function indexOf(id: string): RunIndex {
  if (!catalogue.has(id)) catalogue.scan();
  if (!catalogue.has(id)) throw new InputError(`There is no run ${id} in this workspace.`);
  const index = opened.get(id) ?? new RunIndex(workspace, id);
  opened.set(id, index);
  return index;
}

const calls: IndexerCalls = {
  refresh() {
    nextScan = -Infinity;
    poll();
  },
  async open(id, whole) {
    const index = indexOf(id);
    index.advance(0);
    while (index.behind && (whole || index.state.position === 0) && opened.get(id) === index) await sleep(1);
    told.delete(index.state);
    tell(true);
  },
  async addBoundary(id, position) {
    while (!indexOf(id).addBoundary(position)) await nextTurn();
  },
  failed(id, generation, problem) {
    const index = opened.get(id);
    if (index && index.state.generation === generation) index.failed(problem);
  },
  release(id) {
    opened.get(id)?.close();
    opened.delete(id);
  },
  close() {
    clearTimeout(timer);
    for (const id of opened.keys()) calls.release(id);
    catalogue.save();
    port.close();
  },
};

const host = createBirpc<IndexerEvents, IndexerCalls>(calls, {
  post: (message) => port.postMessage(message),
  on: (listener) => port.on("message", listener),
  eventNames: ["changed"],
  ...KEEP_ERROR_NAMES,
});

setTimeout(() => abandonedIndexes().forEach(discardIndex), TIDY_AFTER_MS).unref();
