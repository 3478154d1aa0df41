import type { BeginRecord, FinishRecord, JournalRecord } from "../store/journal/records.ts";
import type { Stored, ValueReader } from "../store/journal/value-reader.ts";
import { isEncodedObject, type Encoded } from "../values/encoded.ts";
import { canonical } from "../values/hash.ts";
import type { Start } from "./entry.ts";

/** The start that is now replaying. */
export type Beginning = Pick<BeginRecord<Encoded>, "settings" | "args" | "provenance" | "retryFailed">;

export interface SettingChange {
  key: string;
  before: Encoded | undefined;
  /** As it was given. */
  after: Encoded;
}

/** For a journal that was cut off after its first line. */
const NO_START: Start = {
  format: 0,
  settings: {},
  args: {},
  sources: {},
  order: 0,
  epoch: 0,
  inherited: false,
};

/** A run's starts, and what changed from one to the next. */
export class Starts {
  /** How the latest start ended, if it has said. */
  private ending: FinishRecord["status"] | undefined;
  /** The latest start to be done. */
  done: { start: Start; result: Stored } | undefined;
  /** Whether any had `--no-cache`. */
  noCache = false;
  private readonly all: Start[] = [];
  private forked = false;

  constructor(private readonly values: ValueReader) {}

  get count(): number {
    return this.all.length;
  }

  get latest(): Start {
    return this.all.at(-1) ?? NO_START;
  }

  /** Whether the latest start had another source than the one before it. */
  get edited(): boolean {
    const before = this.all.at(-2);
    return before !== undefined && anyChanged(before.sources, this.latest.sources);
  }

  /** The start that wrote the record at that place in the order. */
  at(order: number): Start {
    return this.all.findLast((start) => start.order <= order) as Start;
  }

  read(record: JournalRecord, order: number): void {
    switch (record.t) {
      case "begin": {
        const { settings, args, provenance, format = 1 } = record;
        const epoch = this.epochOf({
          ...record,
          settings: this.values.get(settings),
          args: this.values.get(args),
        });
        this.all.push({
          format,
          settings,
          args,
          sources: provenance?.sources ?? {},
          order,
          epoch,
          inherited: false,
        });
        this.ending = undefined;
        this.forked = false;
        this.noCache ||= record.noCache === true;
        return;
      }
      case "provenance":
        this.latest.sources = { ...this.latest.sources, ...record.sources };
        return;
      case "settings":
        Object.assign(this.latest, { settings: record.settings, args: record.args });
        return;
      case "finish":
        this.ending = record.status;
        if (record.status === "done") this.done = { start: this.latest, result: record.value };
        return;
      case "change":
      case "discard":
        // It has found a change that nothing had announced, such as another file in a folder.
        if (this.latest.epoch === this.all.at(-2)?.epoch) this.latest.epoch++;
        return;
      case "fork":
        for (const start of this.all) start.inherited = true;
        this.forked = true;
        return;
      default:
    }
  }

  /** For a start that follows the latest. */
  epochOf(next: Beginning): number {
    if (this.all.length === 0) return 0;
    const { latest, ending } = this;
    const ended = ending === "done" || ending === "failed" || this.forked;
    const changed =
      next.retryFailed || this.sourcesChanged(latest, next) || this.settingsChanged(latest, next).length > 0;
    return latest.epoch + (ended || changed ? 1 : 0);
  }

  sourcesChanged(since: Start, { provenance }: Beginning): boolean {
    return anyChanged(since.sources, provenance?.sources ?? {});
  }

  /** Only those that were given: a default or a transform may make another value each time. */
  settingsChanged(since: Start, next: Beginning): SettingChange[] {
    const [given, had] = [this.values.get(since.args), this.values.get(since.settings)].map(fieldsOf);
    const has = fieldsOf(next.settings);
    const same = (a: Encoded | undefined, b: Encoded | undefined): boolean =>
      a !== undefined && b !== undefined && canonical(a) === canonical(b);
    return [...fieldsOf(next.args)]
      .filter(([key, value]) => !same(given?.get(key), value) && !same(had?.get(key), has.get(key)))
      .map(([key, after]) => ({ key, before: given?.get(key) ?? had?.get(key), after }));
  }
}

/** A file that only `after` has may just have been imported later. If it is new, its importer has changed. */
function anyChanged(before: Start["sources"], after: Start["sources"]): boolean {
  return Object.entries(before).some(([file, sum]) => after[file] !== sum);
}

function fieldsOf(settings: Encoded): Map<string, Encoded> {
  return new Map(isEncodedObject(settings) ? Object.entries(settings) : []);
}
