// Stores the values of one series as patches, so that a state which grows takes space in proportion to its size.
//
// A record holds all that has changed since the latest base, which is a file. When that is too much for a record it
// becomes the next base. Bases are numbered from the last whole value, and each patches the one whose number is its own
// with the lowest digit that is not zero lowered by one (Subversion's skip-deltas). So reading the nth takes fewer than
// `RADIX` files for each digit of n, and a change is written at most once for each digit.
import type { Encoded } from "../../values/encoded.ts";
import { findPatch } from "../../values/find-patch.ts";
import { weigh, type Patch } from "../../values/patch.ts";
import type { Stored } from "./value-reader.ts";

const RADIX = 16;
/** Every record repeats the patch of the one before, and every base takes a block of the disk and an inode. */
const MAX_INLINE_PATCH = 2048;
/** A smaller value is stored as any other. */
const MIN_PATCHED = 512;
/** Whole lists share their chunks, so a short series of them, as in a cycle of one step, is not worth a base. */
const MAX_WHOLE_LISTS = 3;

export interface Shelf {
  /** With no regard to series. */
  store(value: Encoded): Stored;
  /** Gives the hash of the file that now holds it. */
  file(stored: Stored): string;
}

interface Base {
  number: number;
  value: Encoded;
  stored: Stored;
  /** A whole value is put in a file only once a patch needs it. */
  hash?: string;
}

export class PatchChain {
  /** Those that a later one may still patch, oldest first. */
  private bases: Base[] = [];
  private latest: Pick<Base, "value" | "stored"> | undefined;
  private count = 0;

  constructor(private readonly shelf: Shelf) {}

  put(value: Encoded): Stored {
    if (value === this.latest?.value) return this.latest.stored;
    if (weigh(value, MIN_PATCHED) <= MIN_PATCHED) return this.shelf.store(value);
    this.count++;
    const early = Array.isArray(value) && this.count <= MAX_WHOLE_LISTS;
    const stored = (early ? undefined : this.patched(value)) ?? this.whole(value);
    this.latest = { value, stored };
    return stored;
  }

  private whole(value: Encoded): Stored {
    const stored = this.shelf.store(value);
    this.bases = [{ number: 0, value, stored }];
    return stored;
  }

  /** Nothing where a patch would not save half. */
  private patched(value: Encoded): Stored | undefined {
    const top = this.bases.at(-1);
    if (!top) return undefined;
    const recent = findPatch(top.value, value);
    if (!recent) return top.stored;
    const weight = weigh(recent);
    if (!savesHalf(weight, value)) return undefined;
    if (weight <= MAX_INLINE_PATCH) return this.link(top, recent);

    const number = top.number + 1;
    const step = lowestPlace(number);
    const below = this.bases.findLast((one) => one.number === number - step) as Base;
    const patch = below === top ? recent : findPatch(below.value, value);
    if (!patch || (below !== top && !savesHalf(weigh(patch), value))) return undefined;
    const hash = this.shelf.file(this.link(below, patch));
    const stored = { $: "json", hash };
    const needed = this.bases.filter((one) => one.number === 0 || lowestPlace(one.number) > step);
    this.bases = [...needed, { number, value, stored, hash }];
    return stored;
  }

  private link(base: Base, patch: Patch): Stored {
    base.hash ??= this.shelf.file(base.stored);
    return { $: "patch", base: base.hash, patch: this.shelf.store(patch) };
  }
}

function savesHalf(patchWeight: number, value: Encoded): boolean {
  return weigh(value, 2 * patchWeight) > 2 * patchWeight;
}

/** The worth of a number's lowest digit that is not zero: 1, 16, 256 and so on. */
function lowestPlace(number: number): number {
  return number % RADIX === 0 ? RADIX * lowestPlace(number / RADIX) : 1;
}
