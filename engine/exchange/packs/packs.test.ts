import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { Header, type HeaderData } from "tar";
import { expect, test } from "vitest";
import { workspace } from "../../../test/workspace.ts";
import { liveOwner } from "../../store/runs/owner.ts";
import { readRunRow } from "../../store/runs/run-record.ts";
import { importBytes } from "../imports/import-any.ts";
import { journalBytes, opening } from "../imports/imported-run.ts";
import { PackRules } from "./pack-rules.ts";
import { writePack } from "./write-pack.ts";

const header = { id: "a", traceId: "0".repeat(32), campaign: "c", at: 1 };
const JOURNAL = journalBytes(os.tmpdir(), opening(header, {})).toString();

type Entry = HeaderData & { text?: string };
const RUN: Entry = { path: "a/journal.jsonl", text: JOURNAL };
/** So that a refusal comes while the stream still flows. */
const REST: Entry = { path: "a/values/rest", text: "x".repeat(100_000) };
const link = (path: string, linkpath: string, type: Entry["type"] = "SymbolicLink"): Entry => ({
  path,
  linkpath,
  type,
});

function tar(...entries: Entry[]): Buffer {
  const blocks = entries.flatMap(({ text = "", ...entry }) => {
    const head = new Header({ type: "File", mode: 0o6777, size: text.length, ...entry });
    head.encode();
    return [head.block as Buffer, Buffer.from(text.padEnd(512 * Math.ceil(text.length / 512), "\0"))];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

test.each<[string, Entry[], RegExp]>([
  ["a path that goes up", [{ path: "a/../../../../escaped" }], /would be written outside/],
  ["an absolute path", [{ path: "HOME/escaped" }], /would be written outside/],
  ["an absolute link", [link("a/tasks/task.1.1/l", "HOME")], /may lead outside/],
  ["a link that goes up too far", [link("a/tasks/task.1.1/l", "../../..")], /may lead outside/],
  [
    "a link that goes up through another",
    [link("a/tasks/t/up", "../.."), link("a/tasks/t/l", "up/..")],
    /may lead outside/,
  ],
  [
    "a file behind a link",
    [link("a/tasks/t/l", ".."), { path: "a/tasks/t/l/x" }],
    /is a link, and has entries/,
  ],
  ["a link where a resume writes", [link("a/output", "values")], /only an attempt's folder/],
  ["a hard link out", [link("a/files/x", "../../../x", "Link")], /is a hard link/],
  ["a shared journal", [link("b/journal.jsonl", "a/journal.jsonl", "Link")], /is a hard link/],
  ["a device", [{ path: "a/d", type: "CharacterDevice" }], /is a device/],
  ["a file twice", [RUN], /comes twice/],
  ["a hidden folder", [{ path: ".deleted-a/journal.jsonl" }], /not a pack/],
  ["a folder that is no run", [{ path: "src/index.ts" }], /"src" has no journal/],
  ["a damaged journal", [{ path: "b/journal.jsonl", text: "nonsense\n" }], /run b cannot be read/],
])("a pack with %s is refused, and leaves nothing", async (_what, entries, message) => {
  const { dir } = workspace();
  const placed = JSON.parse(JSON.stringify(entries).replaceAll("HOME", dir)) as Entry[];
  await expect(importBytes(dir, "p.tgz", gzipSync(tar(RUN, ...placed, REST)))).rejects.toThrow(message);
  expect(fs.readdirSync(dir)).toEqual([]);
});

test("two packs joined are not taken for the first", async () => {
  const joined = Buffer.concat([tar(RUN), tar({ ...RUN, path: "b/journal.jsonl" })]);
  await expect(importBytes(workspace().dir, "p", joined)).rejects.toThrow("import each by itself");
});

test("a pack's size and entries are limited, by what its headers say", () => {
  const file = (path: string, size: number) => ({ path, size, type: "File" });
  expect(() => new PackRules().admit(file("a/x", 1e12 + 1))).toThrow("larger than the 1 TB");
  const rules = new PackRules({ bytes: 9, entries: 1 });
  rules.admit(file("a/x", 9));
  expect(() => rules.admit(file("a/y", 0))).toThrow("more than the 1 entries");
});

test("an imported run is private, has no owner and no ties to other folders, and replaces none", async () => {
  const home = workspace();
  const owner = JSON.stringify({ host: "elsewhere", pid: 1, heartbeat: Date.now() });
  const local = ["slurm/home", "work-dirs.jsonl", "commands/1.ask"].map((name) => ({ path: `./a/${name}` }));
  const pack = tar(RUN, { path: "a/owners/1", text: owner }, { path: "._a" }, ...local);
  expect((await importBytes(home.dir, "p", pack)).runs).toEqual([{ id: "a", added: 1 }]);
  const dir = home.runDir("a");
  expect([liveOwner(dir), readRunRow(dir).status]).toEqual([undefined, "interrupted"]);
  expect(fs.readdirSync(dir)).toEqual(["journal.jsonl", "owners"]);
  expect([dir, `${dir}/journal.jsonl`].map((one) => fs.statSync(one).mode & 0o7777)).toEqual([0o700, 0o600]);

  expect((await importBytes(home.dir, "p", pack)).runs).toEqual([{ id: "a", added: 0 }]);
  const later = { ...RUN, text: `${JOURNAL}{"t":"finish","at":2,"status":"done","value":1}\n` };
  const other = { ...RUN, path: "b/journal.jsonl" };
  await expect(importBytes(home.dir, "p", tar(other, later))).rejects.toThrow("has a run a already");
  expect(fs.readdirSync(home.runDir(""))).toEqual(["a"]);
  expect(fs.readFileSync(`${dir}/journal.jsonl`, "utf8")).toBe(JOURNAL);
});

test("names, links and modes travel, what cannot is named, and the system's tar agrees", async () => {
  const attempt = ".flowscope/runs/a/tasks/task.000001.1";
  const long = `${"é".repeat(100)}/${"n".repeat(200)} x`;
  const home = workspace({
    ".flowscope/runs/a/journal.jsonl": JOURNAL,
    [`${attempt}/${long}`]: "long",
    mine: "",
  });
  fs.chmodSync(home.path(attempt, long), 0o555);
  fs.linkSync(home.path(attempt, long), home.path(attempt, "same"));
  fs.symlinkSync(home.path(attempt, long), home.path(attempt, "inside"));
  fs.symlinkSync(home.path("mine"), home.path(attempt, "outside"));
  execFileSync("mkfifo", [home.path(attempt, "pipe")]);
  const notes = await writePack([home.runDir("a")], home.path("p.tgz"));
  expect(notes).toEqual([
    expect.stringContaining("outside is left out"),
    expect.stringContaining("pipe is left"),
  ]);

  const [imported, plain] = [workspace(), workspace()];
  await importBytes(imported.dir, "p.tgz", fs.readFileSync(home.path("p.tgz")));
  execFileSync("tar", ["-xzf", home.path("p.tgz"), "-C", plain.dir]);
  for (const folder of [imported.path(attempt), plain.path("a/tasks/task.000001.1")]) {
    expect(fs.realpathSync(`${folder}/inside`)).toBe(`${folder}/${long}`);
    expect(fs.readFileSync(`${folder}/same`, "utf8")).toBe("long");
    expect(fs.statSync(`${folder}/same`)).toMatchObject({ nlink: 2, mode: 0o100500 });
  }
});

test("a pack that is cut or damaged anywhere is imported whole, or refused with a message", async () => {
  const text = "0123456789".repeat(90);
  const zipped = gzipSync(tar(RUN, { path: "a/files/h/x", text }, link("a/tasks/t/l", "../../files/h/x")));
  const damage = fc.tuple(fc.boolean(), fc.nat(), fc.option(fc.integer({ min: 1, max: 255 }), { freq: 3 }));
  const property = fc.asyncProperty(damage, async ([gzipped, place, flip]) => {
    const bytes = gzipped ? Buffer.from(zipped) : gunzipSync(zipped);
    const at = place % bytes.length;
    bytes[at] ^= flip ?? 0;
    const home = workspace();
    const outcome = await importBytes(home.dir, "p", flip ? bytes : bytes.subarray(0, at)).catch(
      (error) => error,
    );
    const refused = outcome instanceof Error;
    const copy = refused ? "" : fs.readFileSync(`${home.runDir("a")}/tasks/t/l`, "utf8");
    // Only gzip has a checksum of the content.
    const whole = flip !== null && (gzipped ? copy === text : copy !== "");
    expect(refused ? [outcome.name, ...fs.readdirSync(home.dir)] : whole).toEqual(
      refused ? ["InputError"] : true,
    );
  });
  await fc.assert(property, { seed: 19, numRuns: 300 });
});
