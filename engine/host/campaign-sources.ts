import fs from "node:fs";

interface Watched {
  /** Each file's stamp, from before it was last loaded. */
  stamps: Map<string, string>;
  version: number;
}

/** Tells a form when its campaign's files have changed. It looks when asked, since an edit on another host raises no event. */
export class CampaignSources {
  private readonly campaigns = new Map<string, Watched>();

  /** Files that are watched already keep their stamps, so that an edit during a load is not missed. */
  async watch(campaign: string, files: string[]): Promise<void> {
    const watched = this.campaigns.get(campaign) ?? { stamps: new Map<string, string>(), version: 0 };
    this.campaigns.set(campaign, watched);
    for (const file of files) if (!watched.stamps.has(file)) watched.stamps.set(file, await stampOf(file));
  }

  /** For a default that differs at each load, such as a seed from the clock. */
  outdate(campaign: string): void {
    const watched = this.campaigns.get(campaign);
    if (watched) watched.version++;
  }

  /** Grows with each change. */
  async version(campaign: string): Promise<number> {
    const watched = this.campaigns.get(campaign);
    if (!watched) return 0;
    const current = await Promise.all(
      [...watched.stamps.keys()].map(async (file) => [file, await stampOf(file)] as const),
    );
    if (current.some(([file, stamp]) => watched.stamps.get(file) !== stamp)) watched.version++;
    for (const [file, stamp] of current) watched.stamps.set(file, stamp);
    return watched.version;
  }
}

function stampOf(file: string): Promise<string> {
  return fs.promises.stat(file).then(
    ({ ctimeMs, size }) => `${ctimeMs} ${size}`,
    () => "missing",
  );
}
