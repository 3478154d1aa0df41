import path from "node:path";
import type { Headline } from "../index/store.ts";
import { discardIndex, indexFolder, loadEntries, namesIn, saveEntries } from "../runs/index-folder.ts";
import { runDir, runIds } from "../runs/workspace.ts";
import { discardOtherVersions, INDEX_VERSION } from "./index-version.ts";
import { Listing, type SavedListing } from "./listing.ts";

/** A workspace's runs, with the headline of each. Those of runs that have ended are saved for the next host. */
export class Catalogue {
  private readonly listings = new Map<string, Listing>();
  /** Since the last `takeChanges`. A run that is gone has no headline. */
  private readonly changes = new Map<string, Headline | undefined>();
  private readonly file: string;
  private readonly saved: Map<string, SavedListing>;
  private unsaved = false;
  private scanned = false;

  constructor(private readonly workspace: string) {
    this.file = path.join(indexFolder(workspace), "catalogues", INDEX_VERSION);
    this.saved = loadEntries(this.file);
  }

  get behind(): boolean {
    return [...this.listings.values()].some(({ behind }) => behind);
  }

  has(id: string): boolean {
    return this.listings.has(id);
  }

  /** Finds the runs that have come and gone. */
  scan(): void {
    const { workspace, listings } = this;
    let ids: Set<string>;
    try {
      ids = new Set(runIds(workspace));
    } catch {
      // A network file system can be away for a while. What is known stays, and the next scan tries again.
      return;
    }
    for (const id of ids) {
      if (listings.has(id)) continue;
      const listing = new Listing(runDir(workspace, id), this.saved.get(id));
      listings.set(id, listing);
      this.changes.set(id, listing.headline);
    }
    const gone = [...listings.keys()].filter((id) => !ids.has(id));
    for (const id of gone) {
      listings.delete(id);
      this.changes.set(id, undefined);
    }
    if (gone.length === 0 && this.scanned) return;
    this.scanned = true;
    this.unsaved ||= gone.length > 0 || [...this.saved.keys()].some((id) => !ids.has(id));
    const indexed = path.join(indexFolder(workspace), "runs");
    for (const id of namesIn(indexed)) if (!ids.has(id)) discardIndex(path.join(indexed, id));
  }

  /** With `all`, runs that have ended are looked at too. The list shares one deadline, however many runs it has. */
  advance(all: boolean, deadline: number): void {
    let late = false;
    for (const [id, listing] of this.listings) {
      const { behind, live, headline } = listing;
      if (behind ? late : !all && !live) continue;
      listing.advance(deadline);
      late ||= behind && performance.now() > deadline;
      if (listing.headline === headline) continue;
      this.changes.set(id, listing.headline);
      this.unsaved ||= listing.toSave?.journal.mtimeMs !== this.saved.get(id)?.journal.mtimeMs;
    }
  }

  takeChanges(): [id: string, headline: Headline | undefined][] {
    const changes = [...this.changes];
    this.changes.clear();
    return changes;
  }

  /** Two hosts may both do this. Either's is true, since each entry is checked against its journal. */
  save(): void {
    if (!this.unsaved) return;
    this.unsaved = false;
    const entries = [...this.listings].flatMap(([id, { toSave }]) => (toSave ? [[id, toSave] as const] : []));
    saveEntries(this.workspace, this.file, entries);
    discardOtherVersions(path.dirname(this.file));
  }
}
