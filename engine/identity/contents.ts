import { append, type Entry } from "./entry.ts";
import type { History } from "./history.ts";

/** Recorded work inside other work, and the step of that one in which it lies. */
export interface Content {
  entry: Entry;
  step: number | undefined;
}

/** Knows which recorded work stands without being asked for, because the code that would ask does not run. */
export class Contents {
  private readonly entered = new Set<string>();
  private readonly byNode = new Map<string, Map<string | undefined, Entry[]>>();

  constructor(private readonly history: History) {}

  /** A node's code runs in this replay. */
  enter(cycle: string, path: string): void {
    this.entered.add(`${cycle} ${path}`);
  }

  /** All that stands with this work. Of an unfinished cycle, that is what its finished nodes did. */
  *of(owner: Entry, whole: boolean, step?: number): Generator<Content> {
    const unfinished = whole ? undefined : this.history.cycles.get(owner.uid)?.unfinished;
    for (const entry of this.history.childrenOf(owner)) {
      if (entry.orphaned || entry.kind === "service" || unfinished?.has(entry.place?.path ?? "")) continue;
      const content = { entry, step: step ?? entry.place?.step };
      yield content;
      yield* this.of(entry, true, content.step);
    }
  }

  /** Whether it lies inside a cycle, node, task or attempt that does not run again, or is an agent's own doing. */
  kept(entry: Entry): boolean {
    const owner = entry.orphaned ? undefined : this.history.ownerOf(entry);
    if (!owner) return false;
    if (owner.kind === "service" || owner.use?.whole) return true;
    if (!owner.use) return this.kept(owner);
    if (owner.kind === "cycle") return !this.entered.has(`${owner.uid} ${entry.place?.path}`);
    return entry.submitted < (this.history.retried.get(owner.uid) ?? -1);
  }

  /** Whether code that is running now, and at a pace of its own, may yet ask for it. */
  awaited(entry: Entry): boolean {
    const owner = entry.orphaned ? undefined : this.history.ownerOf(entry);
    if (!owner) return false;
    return owner.use && owner.kind !== "block" ? owner.use.open : this.awaited(owner);
  }

  /** What the code of a task, or of one node of a cycle, has not asked for. Its blocks' code is its own. */
  *unasked(owner: Entry, path?: string): Generator<Entry> {
    const children = owner.kind === "cycle" ? this.inNode(owner, path) : this.history.childrenOf(owner);
    for (const entry of children) {
      if (entry.kind === "service" || entry.owner !== owner.uid) continue;
      if (!entry.use && !this.kept(entry)) yield entry;
      else if (entry.use && entry.kind === "block") yield* this.unasked(entry);
    }
  }

  /** All that this replay has neither asked for nor kept. */
  unclaimed(): Entry[] {
    const all = [...this.history.byUid.values()];
    return all.filter((entry) => !entry.use && entry.kind !== "service" && !this.kept(entry));
  }

  private inNode(cycle: Entry, path: string | undefined): Entry[] {
    let nodes = this.byNode.get(cycle.uid);
    if (!nodes) {
      nodes = new Map();
      this.byNode.set(cycle.uid, nodes);
      for (const entry of this.history.childrenOf(cycle)) append(nodes, entry.place?.path, entry);
    }
    return nodes.get(path) ?? [];
  }
}
