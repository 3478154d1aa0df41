// A run, or two, as one page that opens with no host and no network.
//
// The page has only what the window shows, with known keys masked, and no link in a run's folder carries another file into it.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Tolerance } from "../../views/compare/tolerance.ts";
import { InputError } from "../../system/input-error.ts";
import { distDir } from "../../system/installation.ts";
import { journalPath, wholeLength } from "../../store/journal/journal-file.ts";
import { maskFor } from "../../store/runs/known-keys.ts";
import { liveOwner } from "../../store/runs/owner.ts";
import { readPrices } from "../../store/usage/prices.ts";
import { readRange } from "../../system/read-range.ts";
import type { ArchiveHeader } from "./archive.ts";
import { carriedFiles } from "./carried-files.ts";
import { DiskFiles } from "../../store/journal/disk-files.ts";

const WRITTEN_WEBHOOK = /\bnotify\s*=[^)]{0,500}https?:\/\//;
/** What the window reads, besides the journal and users' files. */
const SHOWN = /^labels\.json$|^(values|output)\/[^.]|^code\/.*\.source\.\w+$/;
const RECORD = /^\.flowscope\/runs\/[^/]+\/(journal\.jsonl$|values\/)/;
/** More than the window shows of a log. */
const LOG_BYTES = 256 << 10;
/** The page holds all of it in memory, and as base64 it must fit in one string. */
const MAX_BYTES = 350e6;

const LOADER = `
const unpack = async (id) => {
  const { body } = await fetch("data:;base64," + document.getElementById(id).textContent);
  const bytes = await new Response(body.pipeThrough(new DecompressionStream("gzip"))).blob();
  return new Blob([bytes], { type: "text/javascript;charset=utf-8" });
};
Promise.all(["page", "worker", "runs"].map(unpack)).then(([page, worker, runs]) => {
  window.flowscopeExport = { worker, runs };
  document.head.append(Object.assign(document.createElement("script"), { src: URL.createObjectURL(page) }));
}, (error) => {
  document.getElementById("root").textContent = "This file cannot be opened. It may be damaged: export it again. (" + error + ")";
});
`;

const POLICY = [
  "default-src 'none'",
  `script-src 'sha256-${createHash("sha256").update(LOADER).digest("base64")}' blob: 'wasm-unsafe-eval'`,
  "style-src 'unsafe-inline'",
  "img-src data:",
  "connect-src data:",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

/** The window and the host's queries in one page. All that is the user's is in base64, where it can be no markup. */
export async function htmlExport(workspace: string, dirs: string[], tolerance: Tolerance): Promise<string> {
  const built = (name: string): Buffer => fs.readFileSync(path.join(distDir, "viewer", name));
  const packed = async (id: string, bytes: Buffer): Promise<string> =>
    `<script type="text/plain" id="${id}">${(await promisify(gzip)(bytes)).toString("base64")}</script>`;
  const runs = await archive(workspace, dirs, tolerance);
  const parts = await Promise.all([
    packed("page", built("page.js")),
    packed("worker", built("worker.js")),
    packed("runs", runs),
  ]);
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Flowscope</title>
<style>${built("page.css").toString()}</style>
</head>
<body>
<div id="root">Opening… This page needs JavaScript, and a file that is whole.</div>
${parts.join("\n")}
<script>${LOADER}</script>
</body>
</html>
`;
}

async function archive(workspace: string, dirs: string[], tolerance: Tolerance): Promise<Buffer> {
  const unfinished = dirs.filter((dir) => liveOwner(dir)).map((dir) => path.basename(dir));
  const entry = (
    file: string,
    size = fs.statSync(file).size,
    max = size,
  ): ArchiveHeader["files"][number] => ({
    path: slashed(path.relative(workspace, file)),
    size,
    kept: Math.min(size, max),
  });
  // The journal is measured first, so that every value that it names is there when the folder is listed.
  const files = dirs.flatMap((dir) => [
    entry(journalPath(dir), wholeLength(journalPath(dir))),
    ...shownFiles(dir).map((name) =>
      entry(path.join(dir, name), undefined, name.startsWith("output/") ? LOG_BYTES : undefined),
    ),
  ]);
  if (hasPrices(workspace)) files.push(entry(path.join(workspace, "prices.json")));
  const total = files.reduce((sum, { kept }) => sum + kept, 0);
  if (total > MAX_BYTES) {
    throw new InputError(
      `The record is ${Math.ceil(total / 1e6)} MB, and a page can hold ${MAX_BYTES / 1e6} MB. Share the run's folder instead: it opens in any workspace's .flowscope/runs.`,
    );
  }
  const runs = dirs.map((dir) => path.basename(dir));
  const contents = files.map(({ path: file, size, kept }) =>
    readRange(path.join(workspace, file), size - kept, kept),
  );
  for (const dir of dirs) {
    for (const { path: file, size, bytes } of await carriedFiles(dir)) {
      files.push(entry(path.join(dir, file), size, bytes.length));
      contents.push(bytes);
    }
  }
  const mask = maskFor(workspace, dirs);
  files.forEach((file, index) => {
    const bytes = contents[index] as Buffer;
    const masked = RECORD.test(file.path) ? mask.record(bytes) : mask.file(bytes);
    if (masked === bytes) return;
    Object.assign(file, {
      size: file.size + masked.length - bytes.length,
      kept: masked.length,
      masked: true,
    });
    contents[index] = masked;
  });
  const header: ArchiveHeader = { workspace, runs, unfinished, tolerance, exported: Date.now(), files };
  return Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), ...contents]);
}

/** The file may be a link to any other, so it goes along only if prices are what it holds. */
function hasPrices(workspace: string): boolean {
  try {
    return Object.keys(readPrices(new DiskFiles(workspace))).length > 0;
  } catch {
    return false;
  }
}

function shownFiles(dir: string): string[] {
  const inside = (name: string): string[] =>
    fs
      .readdirSync(path.join(dir, name), { recursive: true })
      .map((file) => slashed(`${name}/${String(file)}`));
  // A run's folder may have come from someone else, and a link in it must not carry other files away.
  const own = (name: string): boolean =>
    fs.lstatSync(path.join(dir, name)).isFile() &&
    fs.realpathSync(path.join(dir, name)) === path.join(fs.realpathSync(dir), name);
  // A live run's copy of a Python file is as it was written, and may hold its webhook's URL.
  const namesWebhook = (name: string): boolean =>
    name.startsWith("code/") && WRITTEN_WEBHOOK.test(fs.readFileSync(path.join(dir, name), "utf8"));
  return fs
    .readdirSync(dir)
    .flatMap((name) => (["values", "output", "code"].includes(name) ? inside(name) : name))
    .filter((name) => SHOWN.test(name) && own(name) && !namesWebhook(name));
}

function slashed(file: string): string {
  return file.split(path.sep).join("/");
}
