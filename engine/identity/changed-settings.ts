import { now } from "../clock.ts";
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
    const { history, host } = this.replay;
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
    const [settings, args] = [history.values.get(latest.settings), history.values.get(latest.args)];
    host.record({ t: "settings", at: now(), settings, args });
  }

  private name({ uid }: Entry, changed: SettingChange[], text: string): void {
    const { history, host } = this.replay;
    const at = String(history.cycles.get(uid)?.firstStep ?? uid);
    const typed = changed.map(({ key, after }) => {
      return [key, typeof after === "string" ? after : JSON.stringify(toJson(unshare(after)))] as const;
    });
    const fork = { at, settings: Object.fromEntries(typed) };
    host.record({ t: "change", at: now(), uid, cause: "settings", text, verdict: "kept", fork });
  }

  private changedSince(start: Start): SettingChange[] {
    const { history, beginning } = this.replay;
    const changed = this.since.get(start) ?? history.starts.settingsChanged(start, beginning);
    this.since.set(start, changed);
    return changed;
  }
}

function textOf(changed: SettingChange[], side: "before" | "after"): string {
  const one = (key: string, value: Encoded | undefined): string =>
    value === undefined ? `no ${key}` : `${key} ${preview(unshare(value), 60)}`;
  return changed.map((change) => one(change.key, change[side])).join(" and ");
}
