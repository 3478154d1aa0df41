// What the record says of the program that a command started. The environment is never a part of it.
import fs from "node:fs";
import path from "node:path";
import type { ProgramEvent } from "../../flow/events.ts";
import { now } from "../../system/clock.ts";
import { secretHider } from "../../telemetry/secrets.ts";

/** Where a program is looked for when there is no PATH. */
const DEFAULT_PATH = "/usr/bin:/bin";

interface Launch extends Pick<ProgramEvent, "uid" | "execution" | "argv"> {
  /** As it is given to the system. */
  command: string;
  dir: string;
  env: NodeJS.ProcessEnv;
}

export function programNote({ uid, execution, argv, command, dir, env }: Launch): ProgramEvent {
  const hide = secretHider(env);
  const found = findExecutable({ command, dir, env });
  const target = found && fs.realpathSync(found);
  return {
    t: "program",
    at: now(),
    uid,
    execution,
    argv: argv.map(hide),
    executable: found === undefined ? null : hide(found),
    target: target === undefined || target === found ? undefined : hide(target),
  };
}

export function findExecutable({
  command,
  dir,
  env,
}: Pick<Launch, "command" | "dir" | "env">): string | undefined {
  const folders = command.includes("/") ? [""] : (env.PATH ?? DEFAULT_PATH).split(path.delimiter);
  return folders.map((folder) => path.resolve(dir, folder, command)).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
    fs.accessSync(file, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
