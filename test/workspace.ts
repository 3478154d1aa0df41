// A throwaway workspace, and the built command line run in it as a user would.
import { spawn, spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished, vi } from "vitest";

export const ROOT = path.join(import.meta.dirname, "..");
export const CLI = path.join(ROOT, "dist", "cli.js");
export const example = (name: string, file = "campaign.ts") => path.join(ROOT, "examples", name, file);
export const DEMO = example("ai-hpc-coupling");

/** Waits until `probe` gives something truthy without throwing. */
export function until<T>(probe: () => T): Promise<NonNullable<Awaited<T>>> {
  const attempt = async () => {
    const value = await probe();
    if (!value) throw new Error(`Still waiting for ${probe.toString()}`);
    return value;
  };
  return vi.waitFor(attempt, { timeout: 90_000, interval: 40 }) as never;
}

/** False also for a process that has died and waits to be reaped. */
export function isRunning(pid: number | string) {
  const { stdout } = spawnSync("ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" });
  return /^\s*[^Z\s]/.test(stdout);
}

export class Workspace {
  readonly dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "flowscope-test-")));
  private readonly started: ReturnType<Workspace["start"]>[] = [];

  constructor(files: Record<string, string> = {}) {
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  path(...parts: string[]) {
    return path.join(this.dir, ...parts);
  }

  write(name: string, text = "") {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), text);
  }

  delete(name: string) {
    fs.rmSync(this.path(name));
  }

  /** None for a file that is not there. */
  lines(name: string) {
    if (!fs.existsSync(this.path(name))) return [];
    return fs.readFileSync(this.path(name), "utf8").split("\n").filter(Boolean);
  }

  runDir(id: string) {
    return this.path(".flowscope", "runs", id);
  }

  /** The complete records of a run's journal. */
  journal(id: string): any[] {
    const lines = fs.readFileSync(path.join(this.runDir(id), "journal.jsonl"), "utf8").split("\n");
    return lines.slice(0, -1).map((line) => JSON.parse(line));
  }

  /** `under` is a program, with its arguments, that is to start ours. */
  start(args: string[], env: Record<string, string> = {}, under: string[] = []) {
    const [program, ...words] = [...under, process.execPath, CLI, ...args];
    const child = spawn(program, words, { cwd: this.dir, env: { ...process.env, ...env } });
    const output = { stdout: "", stderr: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
    const ended = new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) =>
      child.on("close", (code) => resolve({ code, ...output })),
    );
    const id = () => until(() => /^Run (\w+) of/m.exec(output.stderr)?.[1]);
    const running = { child, output, ended, id };
    this.started.push(running);
    return running;
  }

  flowscope(...args: string[]) {
    return this.start(args).ended;
  }

  /** Adds `--json`, and gives the one value that was printed. */
  async json(...args: string[]): Promise<any> {
    const { stdout, stderr } = await this.flowscope(...args, "--json");
    if (stdout === "") throw new Error(`flowscope ${args.join(" ")} printed nothing:\n${stderr}`);
    return JSON.parse(stdout);
  }

  async remove() {
    for (const { child } of this.started) child.kill("SIGKILL");
    await Promise.all(this.started.map(({ ended }) => ended));
    fs.rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** One that is removed when the current test ends. */
export function workspace(files: Record<string, string> = {}) {
  const made = new Workspace(files);
  onTestFinished(() => made.remove());
  return made;
}
