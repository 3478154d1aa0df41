import fs from "node:fs";
import path from "node:path";
import { DiskFiles } from "../store/journal/disk-files.ts";
import { ValueReader } from "../store/journal/value-reader.ts";
import { runDir } from "../store/runs/workspace.ts";
import { isInside } from "../system/confine.ts";
import { linkOrCopy } from "../system/link-or-copy.ts";
import { publishWith } from "../system/publish.ts";
import type { Encoded } from "../values/encoded.ts";
import { keptFileOf } from "../values/file-paths.ts";
import { copyEntries, listFolder } from "../values/folder.ts";
import { nodesOf } from "./call-key.ts";
import type { Entry } from "./entries.ts";

export type Point = [name: string, value: Encoded, step: number | null];

/** Gives `dir` its own links to the result's files, so that it is whole without their source. Throws if any is damaged. */
export function copyResult({ holder, content }: Entry, workspace: string, dir: string): [Encoded, Point[]] {
  const source = runDir(workspace, holder);
  const whole = new ValueReader(new DiskFiles(source)).get(content);
  for (const node of nodesOf(whole)) {
    const file = keptFileOf(node);
    if (!file) continue;
    const [from, to] = [path.join(source, file.path), path.join(dir, file.path)];
    if (!isInside(path.join(dir, "files"), to)) throw new Error(`${file.name} is no file's name`);
    const entries = file.folder ? listFolder(from) : [{ name: "", source: from }];
    const size = entries.reduce((sum, entry) => sum + (entry.source ? fs.statSync(entry.source).size : 0), 0);
    if (size !== file.size) throw new Error(`${file.name} has ${size} bytes, and had ${file.size}`);
    if (fs.existsSync(to)) continue;
    publishWith(to, (draft) =>
      file.folder ? copyEntries(entries, draft, linkOrCopy) : linkOrCopy(from, draft),
    );
  }
  return whole as [Encoded, Point[]];
}
