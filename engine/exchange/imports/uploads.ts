import { InputError } from "../../system/input-error.ts";
import type { Imported } from "./import-file.ts";
import { importInThread } from "./import-thread.ts";
import { checkFileSize } from "./limits.ts";

/** A window that is closed in the middle of a file never sends the rest. */
const ABANDONED_MS = 60_000;

export interface ImportCommands {
  /**
   * Takes a file in parts, in order, since it may be larger than one message. `upload` is the window's own name for
   * this sending, and `size` that of the whole file. The part that completes it gives the outcome.
   */
  importPart(upload: string, name: string, size: number, base64: string): Promise<Imported | null>;
}

/** `imported` is called when the workspace has changed. */
export function importCommands(workspace: string, imported: () => void): ImportCommands {
  const uploads = new Map<string, { parts: Buffer[]; timer: NodeJS.Timeout }>();
  return {
    async importPart(upload, name, size, base64) {
      const { parts = [], timer } = uploads.get(upload) ?? {};
      clearTimeout(timer);
      uploads.delete(upload);
      checkFileSize(name, size);
      parts.push(Buffer.from(base64, "base64"));
      const received = parts.reduce((sum, part) => sum + part.length, 0);
      if (received < size) {
        uploads.set(upload, { parts, timer: setTimeout(() => uploads.delete(upload), ABANDONED_MS).unref() });
        return null;
      }
      if (received !== size) throw new InputError(`${name} changed while it was read. Drop it again.`);
      const outcome = await importInThread(workspace, name, Buffer.concat(parts));
      imported();
      return outcome;
    },
  };
}
