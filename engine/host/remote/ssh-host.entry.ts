// The host on the far machine, for the working folder. It outlives any one link, and listens on no port: only on a
// socket in a private folder. It ends by itself once nobody has needed it for a while.
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import { messageOf } from "../../flow/errors.ts";
import { InputError } from "../../system/input-error.ts";
import { openWorkspace } from "../host.ts";
import { Launcher } from "../launcher.ts";
import { closerOf } from "../server.ts";
import { HOLD_PATH, socketPath } from "./socket-path.ts";

const IDLE_MINUTES = 10;
/** A notebook's variables are worth keeping through a night with the lid closed. */
const NOTEBOOK_IDLE_MINUTES = 24 * 60;
/** For the relay that started this host to reach it, however short the idle time. */
const FIRST_LINK_MS = 60_000;
const LOOK_MS = 1000;

async function main(): Promise<void> {
  const workspace = process.cwd();
  const socket = socketPath(workspace);
  const chosenMinutes = idleMinutes(process.env.FLOWSCOPE_HOST_IDLE_MINUTES);
  const { site, functions, ...work } = openWorkspace(workspace, new Launcher(workspace, { detachAll: true }));

  let links = 0;
  let needed = performance.now() + FIRST_LINK_MS;
  const server = http.createServer((request, response) => {
    if (request.url !== HOLD_PATH) return site.request(request, response);
    links++;
    needed = performance.now();
    response.on("close", () => links--).write(String(process.pid));
  });
  server.on("upgrade", (request, stream, head) => site.upgrade(request, stream, head));
  const closeServer = closerOf(server);
  if (!(await listenAlone(server, socket))) return work.close();

  const look = async (): Promise<void> => {
    const sweeping = (await functions.sweeps()).some(({ waiting, running }) => waiting + running > 0);
    if (links > 0 || sweeping || work.runsInProgress() > 0) needed = performance.now();
    const minutes = chosenMinutes ?? (work.hasKernel() ? NOTEBOOK_IDLE_MINUTES : IDLE_MINUTES);
    if (performance.now() - needed > minutes * 60_000 + LOOK_MS) await stop();
  };
  const looking = setInterval(() => void look(), LOOK_MS);
  async function stop(): Promise<void> {
    clearInterval(looking);
    await closeServer();
    await work.close();
    process.exit();
  }
  process.once("SIGTERM", () => void stop());
}

function idleMinutes(text: string | undefined): number | undefined {
  if (!text) return undefined;
  if (Number(text) >= 0) return Number(text);
  throw new InputError(`FLOWSCOPE_HOST_IDLE_MINUTES is "${text}" there, and must be a number of 0 or more.`);
}

/** False if another host was sooner. One that was killed leaves its socket behind. */
async function listenAlone(server: http.Server, socket: string): Promise<boolean> {
  for (;;) {
    try {
      await once(server.listen(socket), "listening");
      return true;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    }
    const probe = net.connect(socket);
    const answers = await once(probe, "connect").then(Boolean, () => false);
    probe.destroy();
    if (answers) return false;
    fs.rmSync(socket, { force: true });
  }
}

// The relay reads stderr only until it is told that a host listens.
process.stderr.on("error", () => {});
try {
  await main();
  process.send?.("listening", () => {});
} catch (error) {
  process.stderr.write(`${messageOf(error)}\n`, () => process.exit(1));
}
