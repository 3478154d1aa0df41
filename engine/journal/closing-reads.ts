/**
 * An agent's closing reads are the actions that only read it, after its last change, in a run that was then done. They
 * tell of an end that a longer run goes past. So one is stale if replay asks for it after a later change of that agent.
 */
export class ClosingReads<Read extends { order: number }> {
  /** For each agent, the reads since its last change. */
  private readonly latest = new Map<string, Read[]>();
  /** Each with its agent. */
  private readonly closing = new Map<Read, string>();
  /** By uid: for each agent, the place in the journal's order of the last change made by that work or inside it. */
  private readonly changes = new Map<string, Map<string, number>>();
  /** For each agent, the last change that replay has passed. The order alone would not do: work runs side by side. */
  private readonly reached = new Map<string, number>();

  read(agent: string, read: Read): void {
    if (!this.latest.get(agent)?.push(read)) this.latest.set(agent, [read]);
  }

  runDone(): void {
    for (const [agent, reads] of this.latest) for (const read of reads) this.closing.set(read, agent);
  }

  /** `within` gives the uids of the action and of all its owners. */
  changed(agent: string, order: number, within: Iterable<string>): void {
    this.latest.delete(agent);
    if (this.closing.size === 0) return;
    for (const uid of within) this.changes.set(uid, (this.changes.get(uid) ?? new Map()).set(agent, order));
  }

  changedAnew(agent: string): void {
    this.reached.set(agent, Infinity);
  }

  /** Replay has come to work whose changes stand without being asked for one by one. */
  passed(uid: string): void {
    this.changes.get(uid)?.forEach((order, agent) => {
      this.reached.set(agent, Math.max(order, this.reached.get(agent) ?? -1));
    });
  }

  isStale(read: Read): boolean {
    const agent = this.closing.get(read);
    return agent !== undefined && read.order < (this.reached.get(agent) ?? -1);
  }
}
