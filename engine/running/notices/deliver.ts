// Takes one notice to a hook. A problem is told in words of our own, since a library's may quote the URL.
import { spawn } from "node:child_process";
import path from "node:path";
import type { Hook } from "../../loading/hook.ts";
import type { Notice } from "./notice.ts";

const MAX_HOOK_MS = 10_000;
const MAX_COMPLAINT = 2000;

/** Where a command runs. */
export interface HookSite {
  cwd: string;
  env: Record<string, string | undefined>;
}

/** Gives what went wrong, if anything did. It never rejects. */
export function deliver(
  hook: Hook,
  notice: Notice,
  site: HookSite,
  ms = MAX_HOOK_MS,
): Promise<string | undefined> {
  const sent = typeof hook === "string" ? post(hook, notice, ms) : run(hook, notice, site, ms);
  return sent.catch((error: Error & { code?: unknown; cause?: { code?: unknown } }) => {
    if (error.name === "TimeoutError") return `the webhook did not answer within ${ms / 1000} s`;
    const code = error.cause?.code ?? error.code;
    const what =
      typeof hook === "string" ? "the webhook could not be reached" : `${nameOf(hook)} could not be started`;
    return typeof code === "string" ? `${what} (${code})` : what;
  });
}

async function post(hook: string, notice: Notice, ms: number): Promise<string | undefined> {
  const url = new URL(hook);
  const headers = new Headers({ "content-type": "application/json" });
  if (url.username || url.password) {
    const login = decodeURIComponent(`${url.username}:${url.password}`);
    headers.set("authorization", `Basic ${Buffer.from(login).toString("base64")}`);
    url.username = "";
    url.password = "";
  }
  const response = await fetch(url, {
    method: "POST",
    headers,
    body: JSON.stringify(notice),
    // The notice goes where the user said, and nowhere else.
    redirect: "manual",
    signal: AbortSignal.timeout(ms),
  });
  await response.body?.cancel().catch(() => {});
  return response.ok ? undefined : `the webhook answered with status ${response.status}`;
}

function run(
  argv: readonly string[],
  notice: Notice,
  { cwd, env }: HookSite,
  ms: number,
): Promise<string | undefined> {
  return new Promise((resolve, reject) => {
    const [program = "", ...args] = argv;
    const told = {
      FLOWSCOPE_EVENT: notice.event,
      FLOWSCOPE_RUN: notice.run,
      FLOWSCOPE_NOTICE: `${notice.title}. ${notice.message}`.replaceAll("\0", ""),
    };
    // In a group of its own, so that what it has started ends with it.
    const child = spawn(program, args, {
      cwd,
      env: { ...env, ...told },
      detached: true,
      stdio: ["pipe", "ignore", "pipe"],
    });
    let complaint = "";
    const end = (problem: string | undefined): void => {
      clearTimeout(timer);
      child.stderr.destroy();
      resolve(problem && `${nameOf(argv)} ${problem}`);
    };
    const timer = setTimeout(() => {
      end(`did not end within ${ms / 1000} s, and was killed`);
      try {
        process.kill(-(child.pid as number), "SIGKILL");
      } catch {
        child.kill("SIGKILL");
      }
    }, ms);
    child.on("error", (error) => {
      clearTimeout(timer);
      reject(error);
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      if (complaint.length < MAX_COMPLAINT) complaint += text;
    });
    child.on("exit", (code, signal) => {
      if (code === 0) return end(undefined);
      clearTimeout(timer);
      // Its last words may still be in the pipe, which a program that it left behind would keep open.
      setTimeout(() => end(`ended with ${signal ?? `exit code ${code}`}${quoted(complaint)}`), 50);
    });
    child.stdin.on("error", () => {}).end(`${JSON.stringify(notice)}\n`);
  });
}

function nameOf([program = ""]: readonly string[]): string {
  return program.includes("://") ? "the command" : `the command ${path.basename(program)}`;
}

function quoted(complaint: string): string {
  const [line] = complaint
    .trim()
    .replaceAll(/\w+:\/\/\S+/g, "[URL]")
    .split("\n");
  return line ? `: ${line.slice(0, 200)}` : "";
}
