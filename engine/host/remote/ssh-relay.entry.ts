// The far end of one link. It finds or starts the host of the working folder, and joins each stream to that host's
// socket. It keeps nothing, and ends with the link.
import { spawn } from "node:child_process";
import { once } from "node:events";
import http from "node:http";
import http2 from "node:http2";
import net from "node:net";
import os from "node:os";
import { entryPath, packageVersion } from "../../system/installation.ts";
import { HOLD_PATH, socketPath } from "./socket-path.ts";
import { GREETING_MARK, Line, LINK_VERSION, SESSION_OPTIONS, splice, type Greeting } from "./wire.ts";

/** Longer than the near end's, which is the one to give up. */
const MAX_SILENCE_MS = 120_000;

interface Held {
  socket: string;
  pid: number;
  found: boolean;
}

let held: Promise<Held> | undefined;

/** A host that has died is replaced within the link, since a new link may cost the user a password. */
function host(): Promise<Held> {
  held ??= findOrStart().catch((error: unknown) => {
    held = undefined;
    throw error;
  });
  return held;
}

async function findOrStart(): Promise<Held> {
  const socket = socketPath(process.cwd());
  const pid = await hold(socket).catch(() => undefined);
  if (pid !== undefined) return { socket, pid, found: true };
  await startHost();
  return { socket, pid: await hold(socket), found: false };
}

async function hold(socketPath: string): Promise<number> {
  const request = http.get({ socketPath, path: HOLD_PATH, agent: false });
  const [response] = (await once(request, "response")) as [http.IncomingMessage];
  const [pid] = (await once(response, "data")) as [Buffer];
  request.on("error", () => {});
  request.on("close", () => {
    held = undefined;
  });
  return Number(pid.toString());
}

async function startHost(): Promise<void> {
  const child = spawn(process.execPath, [entryPath("ssh-host")], {
    detached: true,
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  let said = "";
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    said += text;
  });
  await new Promise((resolve, reject) => {
    child.on("message", resolve).on("error", reject);
    child.on("close", (code, signal) => reject(new Error(said.trim() || `it ended with ${signal ?? code}.`)));
  });
  child.stderr?.destroy();
  if (child.connected) child.disconnect();
}

function greet(greeting: Greeting): void {
  process.stdout.write(`\n${GREETING_MARK}${JSON.stringify(greeting)}\n`);
}

function relay(): void {
  const line = new Line(process.stdin, process.stdout).on("close", () => process.exit());
  const session = http2.performServerHandshake(line, SESSION_OPTIONS);
  line.keepAlive(session, MAX_SILENCE_MS);
  session.on("stream", (stream) => {
    stream.on("error", () => {}).respond();
    host().then(
      ({ socket }) => stream.destroyed || splice(stream, net.connect(socket)),
      // The next link's greeting tells the user why.
      () => process.exit(1),
    );
  });
}

try {
  const { pid, found } = await host();
  greet({ kind: "ready", link: LINK_VERSION, version: packageVersion(), machine: os.hostname(), pid, found });
  relay();
} catch (error) {
  greet({ kind: "refused", reason: (error as Error).message });
  process.exitCode = 1;
}
