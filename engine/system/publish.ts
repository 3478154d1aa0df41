import { randomUUID } from "node:crypto";
import { linkSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";

/** Makes `target` appear whole or not at all, to readers on any host. `fill` writes the draft. */
export function publishWith(target: string, fill: (draft: string) => void): void {
  const folder = path.dirname(target);
  mkdirSync(folder, { recursive: true });
  const draft = path.join(folder, `.${randomUUID()}.draft`);
  try {
    fill(draft);
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    throw error;
  }
}

/** By the whole name, since a user's own file may end in `.draft`. */
export function isDraft(name: string): boolean {
  return /^\.[\da-f-]{36}\.draft$/.test(name);
}

export function publish(target: string, data: string | Uint8Array): void {
  publishWith(target, (draft) => writeFileSync(draft, data));
}

/** False if the file is there already. By a link, which only one of several processes can make, on any file system. */
export function createWhole(target: string, data: string | Uint8Array): boolean {
  const draft = path.join(path.dirname(target), `.${randomUUID()}.draft`);
  mkdirSync(path.dirname(target), { recursive: true });
  try {
    writeFileSync(draft, data);
    linkSync(draft, target);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}
