// A series is the values that one thing has over time, such as an agent's state. Each is encoded, sent and stored at
// about the cost of what has changed since the one before.
import { encode, type EncodeOptions } from "./encode.ts";
import { UNDEFINED, type Encoded } from "./encoded.ts";
import { isSame } from "./find-patch.ts";
import { applyPatch, type Patch } from "./patch.ts";
import { Snapshots, TooManyObjects } from "./snapshots.ts";

const members = new WeakMap<object, Series>();

/** The series that has given this very node, for a store that has its earlier values. */
export function seriesOf(node: object): Series | undefined {
  return members.get(node);
}

export class Series {
  latest: Encoded | undefined;
  /** Dropped for good once a value has too many objects. */
  private snapshots: Snapshots | undefined = new Snapshots();

  /** Gives `latest` itself if the value is still exactly that. */
  encode(value: unknown, options: Pick<EncodeOptions, "dir" | "label">): Encoded {
    const node = this.encodeAgain(value, options);
    return this.add(isSame(node, this.latest) ? (this.latest as Encoded) : node);
  }

  /** For values that are encoded elsewhere. With no patch, the value is unchanged. */
  apply(patch: Patch | null): Encoded {
    if (this.latest === undefined && !(patch && "to" in patch))
      throw new Error("A change to a value has come before the value itself.");
    return this.add(patch ? applyPatch(this.latest ?? null, patch) : (this.latest as Encoded));
  }

  private encodeAgain(value: unknown, options: EncodeOptions): Encoded {
    try {
      return encode(value, { ...options, snapshots: this.snapshots });
    } catch (error) {
      if (!(error instanceof TooManyObjects)) throw error;
      this.snapshots = undefined;
      return encode(value, options);
    }
  }

  private add(node: Encoded): Encoded {
    if (typeof node === "object" && node !== null && node !== UNDEFINED) members.set(node, this);
    this.latest = node;
    return node;
  }
}

/** A series for each name, made when it is first asked for. */
export class NamedSeries {
  private readonly byName = new Map<string, Series>();

  of(name: string): Series {
    const series = this.byName.get(name) ?? new Series();
    this.byName.set(name, series);
    return series;
  }
}
