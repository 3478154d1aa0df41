// A webhook's URL that is written into a campaign's file would be in the run's copy of that file.
import fs from "node:fs";
import path from "node:path";
import { publish } from "../../system/publish.ts";
import { jobsLeft } from "../../backends/slurm/jobs/left-jobs.ts";

/** Still a URL, so that a copy of the code loads. */
const HIDDEN = "https://hidden.invalid/";

export function hideUrls(text: string, urls: string[]): string {
  return urls.reduce((rest, url) => rest.replaceAll(url, HIDDEN), text);
}

/** The files under a folder of copied code that hold any of the URLs. */
function copiesHolding(folder: string, urls: string[]): string[] {
  if (urls.length === 0 || !fs.existsSync(folder)) return [];
  return fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => path.join(entry.parentPath, entry.name))
    .filter((file) => {
      const content = fs.readFileSync(file);
      return urls.some((url) => content.includes(url));
    });
}

function hideInCopies(files: string[], urls: string[]): void {
  // Latin-1 keeps every other byte as it is, whatever the file's encoding.
  const asBytes = urls.map((url) => Buffer.from(url).toString("latin1"));
  for (const file of files) {
    if (file.endsWith(".pyc")) fs.rmSync(file);
    else publish(file, Buffer.from(hideUrls(fs.readFileSync(file, "latin1"), asBytes), "latin1"));
  }
}

/** Hides them at once in the copies that are only shown, and says what is left. */
export function hideInShownCopies(folder: string, urls: string[]): string | undefined {
  const copies = copiesHolding(folder, urls);
  if (copies.length === 0) return undefined;
  hideInCopies(
    copies.filter((file) => /\.source\.(?!py$)\w+$/.test(file)),
    urls,
  );
  return "A webhook's URL is written in the campaign's code, so the copy that the run's workers load holds it until the run stops. Put it in .env, and read it from the environment.";
}

/** Once the run's process has stopped. A batch job that it has left has yet to load its code. */
export function hideInRunsCode(dir: string, urls: string[]): void {
  try {
    if (urls.length > 0 && jobsLeft(dir).length === 0)
      hideInCopies(copiesHolding(path.join(dir, "code"), urls), urls);
  } catch {
    // The user was told at the start, and the run must still be given up.
  }
}
