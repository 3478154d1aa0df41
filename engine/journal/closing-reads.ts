/**
 * An agent's closing reads are the actions that only read it, after its last change, in a run that was then done. They
 * tell of an end that a longer run goes past. So one is stale if replay asks for it after the agent's next change.
 */
export class ClosingReads<Read> {
  /** For each agent, the reads since its last change. */
  private readonly latest = new Map<string, Read[]>();
  private closing = new Map<string, Read[]>();
  /** The place in the journal's order of the change that followed each. */
  private readonly outdatedAt = new Map<Read, number>();
  private reached = -1;

  read(agent: string, read: Read): void {
    if (!this.latest.get(agent)?.push(read)) this.latest.set(agent, [read]);
  }

  runDone(): void {
    this.closing = new Map([...this.latest].map(([agent, reads]) => [agent, [...reads]]));
  }

  /** `order` is left out for a change that is new, which replay has therefore reached. */
  changed(agent: string, order = -1): void {
    for (const read of this.closing.get(agent) ?? []) this.outdatedAt.set(read, order);
    this.closing.delete(agent);
    this.latest.delete(agent);
  }

  replayed(order: number): void {
    this.reached = Math.max(this.reached, order);
  }

  isStale(read: Read): boolean {
    return (this.outdatedAt.get(read) ?? Infinity) <= this.reached;
  }
}
