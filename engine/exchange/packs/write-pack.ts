import fs from "node:fs";
import path from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { Header, Pax } from "tar";
import { inodeOf } from "../../store/runs/disk-usage.ts";
import { refuseIfOwned } from "../../store/runs/owner.ts";
import { latestOwnerNumber } from "../../system/fence.ts";
import { InputError } from "../../system/input-error.ts";
import { readRange } from "../../system/read-range.ts";
import { contentsOfRun, type Content } from "./pack-contents.ts";
import { mayShare, PackRules } from "./pack-rules.ts";

const BLOCK_BYTES = 512;
const CHUNK_BYTES = 1 << 20;

/** The file appears whole or not at all. Gives a sentence for each thing that it lacks. The runs are only read. */
export async function writePack(dirs: string[], file: string, signal?: AbortSignal): Promise<string[]> {
  const owners = dirs.map(latestOwnerNumber);
  dirs.forEach(refuseIfOwned);
  const notes: string[] = [];
  const draft = path.join(path.dirname(file), `.${crypto.randomUUID()}.draft`);
  // Its runs may be deleted as soon as it is there, so it is flushed.
  const output = fs.createWriteStream("", { fd: fs.openSync(draft, "wx", 0o600), flush: true });
  try {
    const archive = gathered(blocksOf(dirs, (note) => notes.push(note)));
    await pipeline(archive, createGzip({ chunkSize: CHUNK_BYTES }), output, signal ? { signal } : {});
    const resumed = dirs.find((dir, index) => latestOwnerNumber(dir) !== owners[index]);
    if (resumed) throw new InputError(`run ${path.basename(resumed)} was changed meanwhile. Pack it again`);
    fs.renameSync(draft, file);
    return notes;
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

async function* blocksOf(dirs: string[], leftOut: (note: string) => void): AsyncGenerator<Buffer> {
  const rules = new PackRules();
  /** By inode. A file value shares its content with an attempt's folder, and a fork its values with its parent. */
  const firstNames = new Map<string, string>();
  for (const dir of dirs) {
    for await (const content of contentsOfRun(dir, leftOut)) {
      const { name, location, stats, target } = content;
      const inode =
        stats.isFile() && stats.nlink > 1 && mayShare(name) ? inodeOf(location, stats) : undefined;
      const first = inode === undefined ? undefined : firstNames.get(inode);
      if (inode !== undefined && first === undefined) firstNames.set(inode, name);
      const type = stats.isDirectory() ? "Directory" : target ? "SymbolicLink" : first ? "Link" : "File";
      const entry = {
        path: name,
        type,
        size: type === "File" ? stats.size : 0,
        linkpath: target ?? first,
      } as const;
      rules.admit(entry);
      const header = new Header({ ...entry, mode: stats.mode & 0o700, uid: 0, gid: 0, mtime: stats.mtime });
      if (header.encode()) yield new Pax(entry).encode();
      yield header.block as Buffer;
      if (type === "File") yield* bodyOf(content);
    }
  }
  rules.end();
  yield Buffer.alloc(2 * BLOCK_BYTES);
}

function* bodyOf({ location, stats: { size } }: Content): Generator<Buffer> {
  for (let offset = 0; offset < size; offset += CHUNK_BYTES) {
    const length = Math.min(CHUNK_BYTES, size - offset);
    const chunk = readRange(location, offset, length);
    if (chunk.length < length) throw new InputError(`${location} shrank while it was read. Pack it again`);
    yield chunk;
  }
  yield Buffer.alloc((BLOCK_BYTES - (size % BLOCK_BYTES)) % BLOCK_BYTES);
}

/** Each write to gzip is a trip to another thread, which costs more than a small file does. */
async function* gathered(blocks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const held: Buffer[] = [];
  let bytes = 0;
  for await (const block of blocks) {
    held.push(block);
    bytes += block.length;
    if (bytes < CHUNK_BYTES) continue;
    bytes = 0;
    yield Buffer.concat(held.splice(0));
  }
  yield Buffer.concat(held);
}
