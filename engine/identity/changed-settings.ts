import { now } from "../system/clock.ts";
import { unshare, type Encoded } from "../values/encoded.ts";
import { preview, toJson } from "../values/inspect.ts";
import type { Entry, Start } from "./entry.ts";
import type { Replay } from "./replay.ts";
import type { SettingChange } from "./starts.ts";

/**
 * Code can read a setting without its being an argument, so nothing tells whether kept work would have used a new one.
 * That is no reason to stop, since it is also how a run is extended. It is said, with the fork that would use it.
 */
export class ChangedSettings {
  private readonly since = new Map<Start, SettingChange[]>();
  private first: Entry | undefined;

  constructor(private readonly replay: Replay) {}

  /** Only when the command itself asks for it: a campaign's own `rerun` must still let it be extended. */
  rerun(cycle: Entry): boolean {
    const { policy, history } = this.replay;
    return (
      policy.onChange === "rerun" &&
      history.cycles.has(cycle.uid) &&
      this.changedSince(cycle.start).length > 0
    );
  }

  kept(cycle: Entry): void {
    if (this.first || cycle.start.inherited || this.rerun(cycle)) return;
    const changed = this.changedSince(cycle.start);
    if (changed.length === 0) return;
    this.first = cycle;
    const [was, is] = [textOf(changed, "before"), textOf(changed, "after")];
    this.name(
      cycle,
      changed,
      `The recorded steps are kept as they were made, with ${was}. Only new work has ${is}.`,
    );
  }

  /** The replay has given the result that the run had, and nothing has run. */
  unused(): void {
    const { history } = this.replay;
    const { latest } = history.starts;
    const changed = latest.inherited ? [] : this.changedSince(latest);
    const work = this.first ?? history.byUid.get("task.000001");
    if (changed.length === 0 || !work) return;
    const [was, is] = [textOf(changed, "before"), textOf(changed, "after")];
    this.name(
      work,
      changed,
      `With ${is} nothing ran, and the result is the same, so the run still has ${was}.`,
    );
    this.restore(latest);
  }

  /** The run stays as that start left it. `lost` is the work that this replay would have left out. */
  wouldShorten(start: Start, lost: Entry[]): void {
    const changed = this.changedSince(start);
    const cause = changed.length > 0 ? `With ${textOf(changed, "after")}` : "As it is now";
    const text = `${cause} the campaign ends without ${lost.length} of its recorded pieces of work, and with another result.`;
    const { uid = "" } = lost[0] ?? {};
    const settings = typed(changed);
    this.replay.host.record({
      t: "change",
      at: now(),
      uid,
      cause: "shorter",
      text,
      verdict: "stopped",
      settings,
    });
    this.restore(start);
  }

  private restore(start: Start): void {
    const { history, host } = this.replay;
    const [settings, args] = [history.values.get(start.settings), history.values.get(start.args)];
    host.record({ t: "settings", at: now(), settings, args });
  }

  private name({ uid }: Entry, changed: SettingChange[], text: string): void {
    const { history, host } = this.replay;
    const forkAt = String(history.cycles.get(uid)?.firstStep ?? uid);
    const settings = typed(changed);
    host.record({ t: "change", at: now(), uid, cause: "settings", text, verdict: "kept", settings, forkAt });
  }

  private changedSince(start: Start): SettingChange[] {
    const { history, beginning } = this.replay;
    const changed = this.since.get(start) ?? history.starts.settingsChanged(start, beginning);
    this.since.set(start, changed);
    return changed;
  }
}

function typed(changed: SettingChange[]): Record<string, string> {
  const text = (value: Encoded): string =>
    typeof value === "string" ? value : JSON.stringify(toJson(unshare(value)));
  return Object.fromEntries(changed.map(({ key, after }) => [key, text(after)]));
}

function textOf(changed: SettingChange[], side: "before" | "after"): string {
  const one = (key: string, value: Encoded | undefined): string =>
    value === undefined ? `no ${key}` : `${key} ${preview(unshare(value), 60)}`;
  return changed.map((change) => one(change.key, change[side])).join(" and ");
}
