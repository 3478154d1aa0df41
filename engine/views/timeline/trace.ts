import { ACCEPT } from "../../accept/names.ts";
import type { WorkKind } from "../../flow/events.ts";
import { spanIdOf, uidOfSpan } from "../../flow/uid.ts";
import type { NodeRow, Rows, RunRow, SpanRow, WorkRow } from "../../store/projection/rows.ts";
import { usageAttributes } from "../../telemetry/conventions.ts";
import { CANCELLED } from "../../telemetry/call-names.ts";
import { Item } from "./item.ts";
import { Track, type Bar } from "./track.ts";
import { workBars } from "./work-bars.ts";

/** Stands for the run's own span. */
const ROOT_ID = "run";

const ERROR_STATUS = 2;
const NO_WAIT: Bar = { start: -Infinity, end: -Infinity, look: "waiting", lane: null, weight: 0 };

/** In the order in which they are taken: owners come before what they own. */
export const TRACED_TABLES = ["work", "spans", "nodes"] as const;

export interface BackendTracks {
  slots: Track;
  waiting: Track;
  /** By the service's uid. */
  agents: Map<string, Track>;
}

/** The shape of a run in time: its tree of spans, and its bars by lane. It is fed the rows as they change. */
export class Trace {
  readonly root = new Item(ROOT_ID, "run", "");
  readonly campaign = { cycle: new Track(8), node: new Track(8), block: new Track(8), span: new Track(12) };
  readonly backends = new Map<string, BackendTracks>();
  /** By uid, in the order of submission. */
  readonly work = new Map<string, Item>();
  /** The spans of OpenTelemetry's SDK, by id. */
  readonly spans = new Map<string, Item>();
  /** The spans that speak of models, tools or decisions, with the attributes that usage is summed from. */
  readonly usage = new Map<Item, Pick<SpanRow, "scope" | "attributes">>();
  /** Changes with every batch. */
  version = 0;
  /** An imported trace has spans of its own for its work, so the tree is made of those alone. */
  imported = false;
  private spanPrefix = "";
  private readonly nodes = new Map<string, Item>();
  private readonly names = new Map<string, string>();
  private readonly blocked = new Map<Item, WorkRow>();
  /** With the id of a parent that has not come. They are the root's until it does. */
  private readonly orphans = new Map<Item, string>();
  private readonly unsorted = new Set<Item>();
  private settled = 0;

  takeRun({ campaign, spanPrefix, started, finished, status, imported }: RunRow): void {
    this.version++;
    this.imported = imported === "trace";
    this.spanPrefix = spanPrefix;
    const over = status === "done" || status === "failed" ? status : "cancelled";
    const state = finished === null ? "running" : over;
    Object.assign(this.root, { name: campaign, start: started, end: finished ?? Infinity, state });
  }

  /** Takes rows that are new or have changed. */
  take<T extends (typeof TRACED_TABLES)[number]>(table: T, rows: Rows[T][]): void {
    this.version++;
    for (const row of rows) {
      if (table === "work") this.putWork(row as WorkRow);
      else if (table === "spans") this.putSpan(row as SpanRow);
      else this.putNode(row as NodeRow);
    }
  }

  /** Does what was put off while rows streamed in. Call it before reading. */
  settle(): this {
    if (this.settled === this.version) return this;
    this.settled = this.version;
    for (const [item, row] of this.blocked) this.drawWork(item, row, true);
    this.adoptOrphans();
    for (const item of this.unsorted) item.children?.sort((a, b) => a.start - b.start);
    this.unsorted.clear();
    for (const track of Object.values(this.campaign)) track.pack();
    for (const { slots, waiting } of this.backends.values())
      for (const track of [slots, waiting]) track.pack();
    return this;
  }

  /** By uid, or by the id of its span. */
  find(id: string): Item | undefined {
    if (id === ROOT_ID) return this.root;
    if (id.includes(".")) return this.work.get(id);
    const { spanPrefix, spans, root, work } = this;
    if (spans.has(id) || this.imported || !id.startsWith(spanPrefix)) return spans.get(id);
    if (id === spanIdOf(spanPrefix, null)) return root;
    return work.get(uidOfSpan(id) ?? "");
  }

  /** The dependency that ended last, or one that has not ended. */
  lastDependency({ dependencies }: Item): Item | undefined {
    let last: Item | undefined;
    for (const uid of dependencies ?? []) {
      const item = this.find(uid);
      if (item?.end === Infinity) return item;
      if (item && item.end > (last?.end ?? -Infinity)) last = item;
    }
    return last;
  }

  tracksOf(backend: string): BackendTracks {
    let tracks = this.backends.get(backend);
    if (!tracks) {
      tracks = {
        slots: new Track(256),
        waiting: new Track(4),
        agents: new Map(),
      };
      this.backends.set(backend, tracks);
    }
    return tracks;
  }

  private putWork(row: WorkRow): void {
    const known = this.work.get(row.uid);
    const item = known ?? new Item(row.uid, this.intern(row.kind) as WorkKind, this.intern(row.name));
    if (!known) this.work.set(row.uid, item);
    const [first, second] = row.history;
    item.state = row.state;
    item.start = row.submitted;
    item.end = row.finished ?? Infinity;
    item.begun = first?.started ?? Infinity;
    item.attempts = second || (first && first.finished !== row.finished) ? row.history : undefined;
    item.dependencies = row.dependencies.length > 0 ? row.dependencies : undefined;
    item.backend = row.backend === null ? null : this.intern(row.backend);
    item.service = row.service === null ? null : this.intern(row.service);
    item.cycle = row.cycle;
    item.node = row.node === null ? null : this.intern(row.node);
    if (item.backend !== null) this.tracksOf(item.backend);
    if (!known && !this.imported) this.attach(item, row.span ?? row.owner);
    this.drawWork(item, row, false);
  }

  private drawWork(item: Item, row: WorkRow, lastChance: boolean): void {
    const needed = this.lastDependency(item)?.end ?? -Infinity;
    // A batch's rows come in any order, so one that has started may be ahead of its dependency.
    if (needed === Infinity && !(lastChance && Math.min(item.begun, item.end) < Infinity)) {
      this.blocked.set(item, row);
      return;
    }
    if (item.dependencies) this.blocked.delete(item);
    const bars = workBars(row, Math.min(Math.max(item.start, needed), item.begun, item.end));
    const onCampaign = row.kind === "block" || row.kind === "cycle" ? this.campaign[row.kind] : undefined;
    const indices = item.bars ?? [];
    for (let position = item.drawn; position < Math.max(bars.length, indices.length); position++) {
      // A resume that takes over a cluster's job takes back the wait that it had begun.
      const bar = bars[position] ?? NO_WAIT;
      const waits = bar.look === "waiting" || bar.look === "delay";
      if (waits && onCampaign) continue;
      const track = waits ? this.tracksOf(row.backend ?? "").waiting : (onCampaign ?? this.runningTrack(row));
      const index = indices[position];
      if (index !== undefined) track.update(index, bar);
      else if (!waits || bar.end > bar.start) indices[position] = track.add(item, bar);
    }
    item.bars = row.state === "done" ? undefined : indices;
    if (row.state === "done") item.drawn = bars.length;
  }

  private runningTrack({ kind, uid, backend, service }: WorkRow): Track {
    const { slots, agents } = this.tracksOf(backend ?? "");
    if (kind === "task") return slots;
    const agent = service ?? uid;
    if (!agents.has(agent)) agents.set(agent, new Track(1));
    return agents.get(agent) as Track;
  }

  private putSpan({ id, parent, name, at, end = Infinity, status, place, scope, attributes }: SpanRow): void {
    const known = this.spans.get(id);
    const item = known ?? new Item(id, "span", "");
    const ending = attributes[CANCELLED] ? "cancelled" : status?.code === ERROR_STATUS ? "failed" : "done";
    const state = end === Infinity ? "running" : ending;
    item.name = this.intern(name);
    item.state = state;
    item.start = at;
    item.begun = at;
    item.end = end;
    item.cycle = place?.cycle ?? null;
    item.node = place?.node === undefined ? null : this.intern(place.node);
    if (!known) {
      this.attach(item, parent);
      this.spans.set(id, item);
    }
    this.drawWhole(this.campaign.span, item);
    const noted = usageAttributes(attributes);
    for (const key of [ACCEPT.name, ACCEPT.attempt])
      if (key in attributes) noted[key] = attributes[key] ?? null;
    if (Object.keys(noted).length > 0) this.usage.set(item, { scope: this.intern(scope), attributes: noted });
  }

  private putNode({ cycle, path, node, state, started, finished }: NodeRow): void {
    const key = `${cycle} ${path}`;
    const item = this.nodes.get(key) ?? new Item(node, "node", this.intern(node));
    // One that runs again, after a question or a resume, gets a new bar.
    if (item.start !== started) item.drawn = 0;
    item.state = state === "waiting" ? "done" : state;
    item.start = started;
    item.end = finished ?? Infinity;
    this.nodes.set(key, item);
    this.drawWhole(this.campaign.node, item);
  }

  private drawWhole(track: Track, item: Item): void {
    if (item.drawn > 0) return;
    const { start, end, state } = item;
    const look = state === "pending" ? "running" : state;
    const bar: Bar = { start, end, look, lane: null, weight: 1 };
    const index = item.bars?.[0] ?? track.add(item, bar);
    track.update(index, bar);
    item.bars = end === Infinity ? [index] : undefined;
    if (end < Infinity) item.drawn = 1;
  }

  private attach(item: Item, parentId: string | null): void {
    const parent = parentId === null ? this.root : this.find(parentId);
    if (!parent && parentId !== null) this.orphans.set(item, parentId);
    this.adopt(parent ?? this.root, item);
  }

  private adopt(parent: Item, item: Item): void {
    parent.children ??= [];
    const siblings = parent.children;
    if (item.start < (siblings.at(-1)?.start ?? -Infinity)) this.unsorted.add(parent);
    siblings.push(item);
    item.parent = parent;
  }

  private adoptOrphans(): void {
    const { root, orphans } = this;
    const before = orphans.size;
    for (const [item, parentId] of orphans) {
      const parent = this.find(parentId);
      if (!parent) continue;
      orphans.delete(item);
      // Spans from elsewhere can name each other as parents, and would then drop out of the tree.
      let above: Item | undefined = parent;
      while (above && above !== item) above = above.parent;
      if (!above && parent !== root) this.adopt(parent, item);
    }
    if (orphans.size < before) root.children = root.children?.filter(({ parent }) => parent === root);
  }

  /** Every parsed row has its own copy of each name. */
  private intern(name: string): string {
    const known = this.names.get(name);
    if (known === undefined) this.names.set(name, name);
    return known ?? name;
  }
}
