// The host: one workspace's store, runs and notebooks behind one RPC, served on loopback to windows that have its token.
//
// It runs no code of the user's and reads no journal on its own thread, so that it always answers.
import path from "node:path";
import sirv from "sirv";
import { WebSocketServer } from "ws";
import { WorkspaceIndex } from "../store/disk/workspace-index.ts";
import { Notebooks } from "../notebook/notebooks.ts";
import { resolveWorkspace } from "../store/runs/workspace.ts";
import { distDir } from "../system/installation.ts";
import type { Answers } from "../views/panes/answering.ts";
import { connectWindow } from "./connection.ts";
import { DOWNLOAD_PATH, Downloads } from "./downloads.ts";
import { hostFunctions } from "./functions.ts";
import { Launcher } from "./launcher.ts";
import type { Changes, HostFunctions, MaxRequestMib } from "./protocol.ts";
import { serve, type Server, type Site } from "./server.ts";

const MAX_REQUEST_MIB: MaxRequestMib = 4;

interface Work {
  workspace: string;
  /** Those that closing would interrupt. */
  runsInProgress(): number;
  /** Their batch jobs, which closing would leave with Slurm. */
  jobsInFlight(): number;
  /** Whether closing would lose a notebook's variables. */
  hasKernel(): boolean;
  close(): Promise<void>;
}

export type Host = Work & Server;

/** Port 0 is any free one. */
export async function startHost(folder: string, port = 0): Promise<Host> {
  const workspace = resolveWorkspace(folder);
  const { site, functions, ...work } = openWorkspace(workspace, new Launcher(workspace));
  const server = await serve(port, site).catch(async (error: unknown) => {
    await work.close();
    throw error;
  });
  return {
    ...work,
    ...server,
    async close() {
      await server.close();
      await work.close();
    },
  };
}

/** A host that does not listen yet. Whoever serves `site` decides who gets in. */
export function openWorkspace(
  workspace: string,
  launcher: Launcher,
): Work & { site: Site; functions: Answers<HostFunctions> } {
  const windows = new Set<(changes: Changes) => void>();
  const index = new WorkspaceIndex(workspace, (changes) => windows.forEach((tell) => tell(changes)));
  const notebooks = new Notebooks(workspace);
  const downloads = new Downloads();
  const functions = hostFunctions(workspace, index, launcher, notebooks, downloads);
  // In `dev` mode files are looked up at each request, so a rebuild needs no restart.
  const files = sirv(path.join(distDir, "renderer"), { dev: true });
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_REQUEST_MIB * 2 ** 20 });
  const site: Site = {
    request(request, response) {
      if (request.url?.startsWith(DOWNLOAD_PATH)) downloads.send(request.url, response);
      else files(request, response);
    },
    upgrade: (request, stream, head) =>
      sockets.handleUpgrade(request, stream, head, (socket) => {
        const tell = connectWindow(socket, functions);
        windows.add(tell);
        socket.on("close", () => windows.delete(tell));
      }),
  };
  return {
    workspace,
    site,
    functions,
    runsInProgress: () => launcher.runsInProgress + notebooks.inProgress,
    jobsInFlight: () => launcher.jobsInFlight,
    hasKernel: () => notebooks.hasKernel,
    async close() {
      await Promise.all([launcher.close(), notebooks.close()]);
      await index.close();
    },
  };
}
