import type { Dirent } from "node:fs";
import fs from "node:fs/promises";
import path from "node:path";
import { importsFile, offersGraph } from "./graph-files.ts";
import { isProjectFile, listedAs } from "./listed-graphs.ts";
import { sourceOfListed } from "./listed-source.ts";

/** A workspace may be a home folder or hold a million results, so the search is shallow first, and bounded. */
const MAX_FOLDERS = 2000;
const MAX_BYTES = 1 << 20;
const SKIPPED = /^(\.|node_modules$|dist$|__pycache__$|venv$|site-packages$)/;
const SOURCE = /(?<!\.(test|spec|d))\.m?[jt]s$|\.py$/;

/**
 * The campaigns, and then the files with a graph that no campaign or project has as a part of itself. They are named
 * from the workspace. Files are read and never run, and links are not followed.
 */
export async function findCampaignFiles(workspace: string): Promise<string[]> {
  const campaigns = new Map<string, string>();
  const found = await findFiles(workspace, async (file) => {
    if (!isProjectFile(file) && !SOURCE.test(file)) return false;
    const text = (await fs.stat(file)).size > MAX_BYTES ? "" : await fs.readFile(file, "utf8");
    if (looksLikeCampaign(file, text)) campaigns.set(file, text);
    return campaigns.has(file) || offersGraph(file, text);
  });
  const isCampaign = (name: string): boolean => campaigns.has(path.join(workspace, name));
  const listed = found.filter(isCampaign).flatMap((name) => listedAs(workspace, name));
  const sources = new Set(listed.map((name) => sourceOfListed(workspace, name)));
  const isPart = (name: string): boolean =>
    sources.has(name) ||
    [...campaigns].some((campaign) => importsFile(...campaign, path.join(workspace, name)));
  return [...listed, ...found.filter((name) => !isCampaign(name) && !isPart(name))];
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

function looksLikeCampaign(file: string, text: string): boolean {
  const has = (...signs: RegExp[]): boolean => signs.every((sign) => sign.test(text));
  if (file.endsWith(".py")) return has(/^\s*(from|import) flowscope\b/m, /^@(\w+\.)?campaign\b/m);
  if (isProjectFile(file) || path.parse(file).name === "campaign") return true;
  return has(/["']flowscope["']/, /\bcampaign\s*\(/, /\bexport\s+default\b/);
}
