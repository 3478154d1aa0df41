import { hash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { isOwn } from "../../store/runs/index-folder.ts";
import { InputError } from "../../system/input-error.ts";
import { entryPath, packageRoot } from "../../system/installation.ts";

/** The system cuts a longer one short, without a word. */
const MAX_SOCKET_PATH_BYTES = 103;

/** A request for this is answered with the host's pid, and stays open for as long as both ends live. */
export const HOLD_PATH = "/hold";

/**
 * Where this user's host of a workspace listens on this machine. The folder's mode is what keeps other users out.
 * The build is part of the name, so that after an upgrade a new host is started.
 */
export function socketPath(workspace: string): string {
  const folder = path.join(os.tmpdir(), `flowscope-hosts-${process.getuid?.()}`);
  const identity = [os.hostname(), workspace, packageRoot, fs.readFileSync(entryPath("ssh-host"), "utf8")];
  const socket = path.join(folder, hash("sha256", identity.join("\0")).slice(0, 16));
  const fix = "Set TMPDIR in your login shell's profile to a local folder with a short path.";
  if (Buffer.byteLength(socket) > MAX_SOCKET_PATH_BYTES)
    throw new InputError(`The path of ${folder} is too long for a socket. ${fix}`);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!isOwn(folder)) throw new InputError(`${folder} is not a folder of your own. ${fix}`);
  fs.chmodSync(folder, 0o700);
  return socket;
}
