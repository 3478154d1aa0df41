import type { Dirent } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { isProjectFile, listedAs } from "./listed-graphs.ts";

/** A workspace may be a home folder or hold a million results, so the search is shallow first, and bounded. */
const MAX_FOLDERS = 2000;
const MAX_BYTES = 1 << 20;
const SKIPPED = /^(\.|node_modules$|dist$|__pycache__$|venv$|site-packages$)/;
const SOURCE = /(?<!\.(test|spec|d))\.m?[jt]s$/;

/** The files that look like campaigns, from the workspace. They are read and never run; links are not followed. */
export async function findCampaignFiles(workspace: string): Promise<string[]> {
  return (await findFiles(workspace, looksLikeCampaign)).flatMap((file) => listedAs(workspace, file));
}

export async function findFiles(
  workspace: string,
  wanted: (file: string) => Promise<boolean>,
): Promise<string[]> {
  const found: string[] = [];
  const folders = [""];
  for (const folder of folders) {
    const entries = await fs
      .readdir(path.join(workspace, folder), { withFileTypes: true })
      .catch((): Dirent[] => []);
    for (const entry of entries) {
      const name = path.posix.join(folder, entry.name);
      if (SKIPPED.test(entry.name)) continue;
      if (entry.isDirectory() && folders.length < MAX_FOLDERS) folders.push(name);
      if (entry.isFile() && (await wanted(path.join(workspace, name)).catch(() => false))) found.push(name);
    }
  }
  return found.sort();
}

async function looksLikeCampaign(file: string): Promise<boolean> {
  if (file.endsWith(".py"))
    return hasSigns(file, [/^\s*(from|import) flowscope\b/m, /^@(\w+\.)?campaign\b/m]);
  if (!SOURCE.test(file)) return isProjectFile(file);
  if (path.parse(file).name === "campaign") return true;
  return hasSigns(file, [/["']flowscope["']/, /\bcampaign\s*\(/, /\bexport\s+default\b/]);
}

async function hasSigns(file: string, signs: RegExp[]): Promise<boolean> {
  if ((await fs.stat(file)).size > MAX_BYTES) return false;
  const text = await fs.readFile(file, "utf8");
  return signs.every((sign) => sign.test(text));
}
