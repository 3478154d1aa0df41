import type { LinkState } from "../host/link-state.ts";
import { installFlowscope, type Target } from "../host/remote/advice.ts";
import { Link } from "../host/remote/link.ts";
import type { Connection } from "../host/remote/ssh.ts";
import { tunnelTo } from "../host/remote/tunnel.ts";
import { serve } from "../host/server.ts";
import { packageVersion } from "../system/installation.ts";
import { showInBrowser, showOnDesktop, type WindowOptions } from "./open.ts";
import { plain, say } from "./terminal.ts";

/** Resolves when the user has left. The host and its runs stay. */
export async function openOverSsh(target: Target, options: WindowOptions): Promise<void> {
  let earlier: Connection["greeting"] | undefined;
  const link = new Link(target, {
    message: (text) => process.stderr.write(plain(text.replaceAll("\r", ""))),
    connected(greeting) {
      say(connectedText(greeting, earlier));
      earlier = greeting;
    },
    down(state) {
      say(downText(state));
      // Only while no ssh runs, or this would read a part of the password.
      if (state.status === "waiting") process.stdin.on("data", retry).resume();
      else process.stdin.off("data", retry).pause();
    },
  });
  const retry = (): void => link.retry();
  // First, so that a port that is taken does not cost a login.
  const server = await serve(options.port ?? 0, tunnelTo(link));
  try {
    await link.open();
    if (!(await showOnDesktop({ url: server.url }, options))) await showInBrowser(server, options);
    say(`Disconnected. Runs on ${target.destination} go on, and the same command finds them again.`);
  } finally {
    link.close();
    process.stdin.pause();
    await server.close();
  }
}

function connectedText(now: Connection["greeting"], earlier?: Connection["greeting"]): string {
  const host = `${now.found ? "Found the" : "Started a"} host on ${now.machine} (process ${now.pid}).`;
  if (earlier && earlier.machine !== now.machine)
    return `${host} The last link led to ${earlier.machine}. Its runs show here too, but notebooks' variables and sweeps' queues stay there.`;
  if (earlier || now.version === packageVersion()) return host;
  return `${host} It has Flowscope ${now.version}, whose window you get, and this machine has ${packageVersion()}.\n${installFlowscope()}`;
}

function downText({ destination, status, reason }: LinkState): string {
  if (status === "logging-in") return `Logging in to ${destination}…`;
  const next = status === "waiting" ? "Press Enter to log in again." : "Trying again…";
  return `The link to ${destination} is down. Runs do not need it. ${reason}\n${next}`;
}
