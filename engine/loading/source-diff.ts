// How the files that ran differ from the commit. It compares the run's own copies, so a later edit changes nothing.
import { execFile } from "node:child_process";
import { hash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import type { DiffRecord, SourceState } from "../store/journal/records.ts";
import { now } from "../system/clock.ts";
import { sourceCopy } from "../system/code-copies.ts";
import { secretHider } from "../telemetry/secrets.ts";
import { hideWrittenSecrets, mayHoldSecrets } from "../telemetry/written-secrets.ts";

/** Characters, for one start of a run. */
const MAX_DIFF = 256 << 10;
const MAX_GIT_MS = 10_000;
const TOO_LARGE = "its diff does not fit in the 256 kB that a start keeps";

interface Origin {
  workspace: string;
  /** Where the commit was asked for. */
  folder: string;
  commit: string;
  codeDir: string;
}

interface Source {
  /** From the workspace, and from the repository's root. */
  name: string;
  inRepository: string;
  content: Buffer;
}

export class SourceDiff {
  /** Resolves once all that was added has been recorded, or has been given up. */
  settled = Promise.resolve();
  private readonly seen = new Set<string>();
  private room = MAX_DIFF;

  constructor(
    private readonly origin: Origin,
    private readonly record: (record: DiffRecord<string>) => void,
  ) {}

  /** `sums` are as a provenance's `sources`. The run does not wait for git, and never fails for it. */
  add(sums: Record<string, string>): void {
    const added = Object.entries(sums).filter(([name]) => !this.seen.has(name));
    for (const [name] of added) this.seen.add(name);
    // A file with no record is reported as one that was not compared.
    if (added.length > 0) this.settled = this.settled.then(() => this.compare(added)).catch(() => {});
  }

  private async compare(sums: [string, string][]): Promise<void> {
    const { workspace, folder, commit } = this.origin;
    const root = repositoryOf(fs.realpathSync(folder));
    const made: DiffRecord<string> = { t: "diff", at: 0, files: {}, omitted: {}, value: "" };
    const sources = sums.flatMap(([name, sum]): Source[] => {
      const file = path.resolve(workspace, name);
      const real = fs.existsSync(file) ? fs.realpathSync(file) : file;
      if (root === undefined || repositoryOf(path.dirname(real)) !== root) {
        made.files[name] = "outside";
        return [];
      }
      const content = this.contentOf(file, sum);
      return content ? [{ name, inRepository: path.relative(root, real), content }] : [];
    });
    if (root !== undefined && sources.length > 0) {
      const states = await statesOf(root, commit, sources);
      for (const source of sources) await this.describe(root, source, states(source), made);
    }
    this.record({ ...made, at: now() });
  }

  private async describe(
    root: string,
    source: Source,
    state: SourceState,
    made: DiffRecord<string>,
  ): Promise<void> {
    const { name, inRepository, content } = source;
    made.files[name] = state;
    if (state !== "modified" && state !== "untracked") return;
    const omit = (reason: string): void => {
      made.omitted[name] = reason;
    };
    const before =
      state === "modified"
        ? await git(root, ["cat-file", "--filters", `${this.origin.commit}:${inRepository}`])
        : "";
    const hunks = await hunksOf(before, content, this.origin.codeDir);
    if (hunks === "" && state === "modified") made.files[name] = "committed";
    else if (mayHoldSecrets(name, before + content.toString())) omit("it may hold secrets");
    else if (hunks.length > this.room) omit(TOO_LARGE);
    else if (hunks.includes("\uFFFD")) omit("it is not UTF-8");
    else if (hunks !== "") {
      this.room -= hunks.length;
      // The tab tells `git apply` and `patch` where a name with spaces ends.
      const label = (side: string): string => `${side}/${inRepository}${/ /.test(inRepository) ? "\t" : ""}`;
      const head = `--- ${state === "modified" ? label("a") : "/dev/null"}\n+++ ${label("b")}\n`;
      made.value += head + hideWrittenSecrets(secretHider()(hunks));
    }
  }

  /** A library that a Python worker imports from elsewhere has no copy. Nothing, if that has changed since. */
  private contentOf(file: string, sum: string): Buffer | undefined {
    const kept = [sourceCopy(this.origin.codeDir, file), file].find((one) => fs.existsSync(one));
    const content = kept === undefined ? undefined : fs.readFileSync(kept);
    return content && hash("sha256", content) === sum ? content : undefined;
  }
}

/** A submodule is a repository of its own. */
function repositoryOf(folder: string): string | undefined {
  if (fs.existsSync(path.join(folder, ".git"))) return folder;
  return folder === path.dirname(folder) ? undefined : repositoryOf(path.dirname(folder));
}

/** One call of git does for a tree with no changes. */
async function statesOf(
  root: string,
  commit: string,
  sources: Source[],
): Promise<(source: Source) => SourceState> {
  const paths = sources.map(({ inRepository }) => inRepository);
  const listed = await git(root, ["--literal-pathspecs", "ls-tree", "-z", commit, "--", ...paths]);
  const blobs = new Map([...listed.matchAll(/(\w+)\t([^\0]+)\0/g)].map(([, id, file]) => [file, id]));
  const others = paths.filter((file) => !blobs.has(file));
  const ignored =
    others.length === 0 ? "" : await git(root, ["check-ignore", "-z", "--stdin"], others.join("\0"), 1);
  return ({ inRepository, content }) => {
    const id = blobs.get(inRepository);
    if (id === undefined) return ignored.split("\0").includes(inRepository) ? "ignored" : "untracked";
    const blob = Buffer.concat([Buffer.from(`blob ${content.length}\0`), content]);
    return hash(id.length === 40 ? "sha1" : "sha256", blob) === id ? "committed" : "modified";
  };
}

async function hunksOf(before: string, after: Buffer, folder: string): Promise<string> {
  const draft = path.join(folder, ".diff.draft");
  await fs.promises.mkdir(folder, { recursive: true });
  await fs.promises.writeFile(draft, after);
  const plain = ["--no-color", "--no-ext-diff", "--no-textconv", "--text", "--unified=3"];
  const args = ["diff", "--no-index", "--ignore-cr-at-eol", ...plain, "--", "-", draft];
  const diff = await git(folder, args, before, 1).finally(() => fs.rmSync(draft, { force: true }));
  const start = diff.indexOf("\n@@ ");
  return start === -1 ? "" : diff.slice(start + 1);
}

/** `answer` is an exit code that says yes or no, and is no failure. */
function git(cwd: string, args: string[], input = "", answer = 0): Promise<string> {
  return new Promise((resolve, reject) => {
    const options = { cwd, timeout: MAX_GIT_MS, maxBuffer: 256 << 20 };
    const child = execFile("git", args, options, (error, stdout) =>
      error && error.code !== answer ? reject(error) : resolve(stdout),
    );
    child.stdin?.on("error", () => {}).end(input);
  });
}
