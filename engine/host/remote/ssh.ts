// One run of the user's own ssh, up to a session with the relay. It forwards no port, so it works where a site
// forbids that, and asks for a password or a second factor once.
import { spawn } from "node:child_process";
import http2 from "node:http2";
import type { Duplex, Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../system/input-error.ts";
import { refusalOf, type Target } from "./advice.ts";
import { bootstrapScript } from "./bootstrap.ts";
import { GREETING_MARK, Line, SESSION_OPTIONS, type Greeting } from "./wire.ts";

const MAX_DESTINATION = 255;
const MAX_PATH = 4096;
/** Of what start-up files print before the greeting. */
const MAX_NOISE_BYTES = 1 << 20;
const MAX_SILENCE_MS = 30_000;
const MAX_SAID = 2000;
/** For ssh's last words. A master connection that it has left behind keeps the pipes open. */
const MAX_DRAIN_MS = 500;

/** As for scp: what a user's config sets up for a terminal is not wanted here. */
const OPTIONS = ["RemoteCommand=none", "ClearAllForwardings=yes", "PermitLocalCommand=no"];
/** Ends a shared master connection that has died, which would hold up every new link. */
const KEEP_ALIVE = ["ServerAliveInterval=30", "ServerAliveCountMax=4"];
/** Trying these again unasked could lock the account. */
const LOGIN_REFUSED = /Permission denied|Host key verification failed|authentication failures/i;

export interface Attempt {
  /** Whether ssh may ask the user for anything. */
  interactive: boolean;
  signal: AbortSignal;
  /** Gets ssh's stderr until the link is up: banners, and the instructions for a second factor. */
  onMessage: (text: string) => void;
}

export interface Connection {
  greeting: Extract<Greeting, { kind: "ready" }>;
  /** A new connection to the host. */
  open(): Duplex;
  /** Says why. */
  ended: Promise<string>;
}

export class LinkError extends InputError {
  constructor(
    message: string,
    /** Another try would fail too, unless the user does something. */
    readonly needsUser: boolean,
  ) {
    super(message);
  }
}

export function checkTarget({ destination, workspace }: Target): void {
  // ssh would take a dash for an option, and its config may hand the name to a shell.
  if (!/^(?!-)(?!.*@-)[\p{L}\p{N}_.:@%+/\\[\]-]+$/u.test(destination) || destination.length > MAX_DESTINATION)
    throw new InputError(
      "--ssh takes one destination, such as user@login.example.org or a Host of your ssh config. Options for ssh belong in that config.",
    );
  if (workspace === "" || workspace.length > MAX_PATH)
    throw new InputError(`With --ssh, --workspace names a folder there, in 1 to ${MAX_PATH} characters.`);
}

export async function connect(target: Target, attempt: Attempt): Promise<Connection> {
  const { destination } = target;
  const options = [...OPTIONS, ...KEEP_ALIVE, ...(attempt.interactive ? [] : ["BatchMode=yes"])];
  const words = ["-T", ...options.flatMap((option) => ["-o", option]), "--", destination, "sh"];
  const ssh = spawn("ssh", words, { signal: attempt.signal });
  let said = "";
  let isUp = false;
  ssh.stderr.setEncoding("utf8").on("data", (text: string) => {
    said = (said + text).slice(-MAX_SAID);
    if (!isUp) attempt.onMessage(text);
  });
  const ended = new Promise<string>((resolve) => {
    ssh.on("error", ({ code, message }: NodeJS.ErrnoException) =>
      resolve(code === "ENOENT" ? "There is no ssh in PATH. Install OpenSSH's client." : message),
    );
    ssh.on("exit", () => void sleep(MAX_DRAIN_MS, null, { ref: false }).then(release));
    ssh.on("close", (code, signal) =>
      resolve(said.trim().split("\n").at(-1)?.trim() || `ssh ended with ${signal ?? `exit code ${code}`}.`),
    );
  });
  function release(): void {
    ssh.kill();
    for (const pipe of [ssh.stdin, ssh.stdout, ssh.stderr]) pipe.destroy();
  }

  ssh.stdin.on("error", () => {}).write(bootstrapScript(target.workspace));
  const greeting = await readGreeting(ssh.stdout);
  if (greeting?.kind === undefined) {
    const reason = await ended;
    // ssh gives 255 for its own failures, and otherwise the far command's code.
    const loggedIn = ssh.exitCode !== null && ssh.exitCode >= 0 && ssh.exitCode !== 255;
    const hint = attempt.interactive ? `\nCheck that \`ssh ${destination}\` logs you in.` : "";
    if (!loggedIn) throw new LinkError(reason + hint, LOGIN_REFUSED.test(said));
    const fix = `Check that \`ssh ${destination} date\` works, and that your shell's start-up files read no input.`;
    throw new LinkError(`Logged in, but Flowscope did not start: ${reason}\n${fix}`, true);
  }
  const refusal = refusalOf(greeting, target);
  if (greeting.kind !== "ready" || refusal !== undefined) {
    release();
    throw new LinkError(refusal ?? "", true);
  }

  isUp = true;
  said = "";
  const line = new Line(ssh.stdout, ssh.stdin);
  const session = http2.connect("http://host", { ...SESSION_OPTIONS, createConnection: () => line });
  line.keepAlive(session, MAX_SILENCE_MS);
  line.on("close", () => void sleep(line.errored ? 0 : MAX_DRAIN_MS, null, { ref: false }).then(release));
  return {
    greeting,
    open: () => session.request({ ":method": "CONNECT", ":authority": "host" }).on("error", () => {}),
    ended: ended.then((reason) => line.errored?.message ?? reason),
  };
}

/** Leaves the stream at the first byte after it. Undefined if the stream ends first. */
function readGreeting(stream: Readable): Promise<Greeting | undefined> {
  return new Promise((resolve) => {
    let seen = Buffer.alloc(0);
    const read = (data: Buffer): void => {
      seen = Buffer.concat([seen.subarray(-MAX_NOISE_BYTES), data]);
      const start = seen.indexOf(`\n${GREETING_MARK}{`);
      const end = start < 0 ? -1 : seen.indexOf("}\n", start);
      if (end < 0) return;
      stream.off("data", read).pause();
      stream.unshift(seen.subarray(end + 2));
      resolve(JSON.parse(seen.toString("utf8", start + 1 + GREETING_MARK.length, end + 1)) as Greeting);
    };
    stream.on("data", read).on("close", () => resolve(undefined));
  });
}
