/** Sixteen characters of a digest are 96 bits, which is enough never to collide within one owner. */
const WORDS = 4;
const STRIDE = WORDS + 1;

const sought = new Uint32Array(WORDS);

/**
 * How often each digest has come up. It has an entry for every call that an owner ever made, so it is a table
 * outside the heap: a `Map` of strings costs several times the memory, and the collector's time too.
 */
export class KeyCounts {
  /** Each entry is a digest's words and its count, which is 0 in an empty one. */
  private table = new Uint32Array(STRIDE * 2);
  private size = 0;

  /** Counts it, and gives how often it had come up before. */
  add(digest: string): number {
    if (this.size * STRIDE >= this.table.length * 0.75) this.grow();
    for (let word = 0; word < WORDS; word++) {
      const i = word * 4;
      const low = digest.charCodeAt(i) | (digest.charCodeAt(i + 1) << 8);
      sought[word] = low | (digest.charCodeAt(i + 2) << 16) | (digest.charCodeAt(i + 3) << 24);
    }
    const { table } = this;
    const at = find(table, sought, 0);
    const earlier = table[at + WORDS] as number;
    if (earlier === 0) {
      table.set(sought, at);
      this.size++;
    }
    table[at + WORDS] = earlier + 1;
    return earlier;
  }

  private grow(): void {
    const old = this.table;
    const table = new Uint32Array(old.length * 2);
    this.table = table;
    for (let from = 0; from < old.length; from += STRIDE) {
      if (old[from + WORDS] === 0) continue;
      const at = find(table, old, from);
      for (let word = 0; word < STRIDE; word++) table[at + word] = old[from + word] as number;
    }
  }
}

/** Where the words at `from` are in the table, or else where they belong. */
function find(table: Uint32Array, words: Uint32Array, from: number): number {
  const mixed =
    Math.imul(words[from] as number, 0x9e3779b1) ^ Math.imul(words[from + 1] as number, 0x85ebca6b);
  for (let at = ((mixed >>> 4) % (table.length / STRIDE)) * STRIDE; ; at = (at + STRIDE) % table.length) {
    let word = 0;
    while (word < WORDS && table[at + word] === words[from + word]) word++;
    if (word === WORDS || table[at + WORDS] === 0) return at;
  }
}
