// Which keys are known, and so masked in views and exports: those of the environment and of the workspace's `.env`,
// and those that a run has found in its own record. The last are still known when the variable is long gone.
import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { userText } from "../../system/user-text.ts";
import { Mask } from "../../telemetry/masking.ts";
import { keysIn } from "../../telemetry/secrets.ts";
import { readFoundKeys } from "../journal/found-keys.ts";

export function maskFor(workspace: string, runDirs: string[], mask = new Mask()): Mask {
  for (const dir of runDirs) mask.add(readFoundKeys(dir));
  return mask.add(keysIn(process.env)).add(keysIn(variablesIn(path.join(workspace, ".env"))));
}

function variablesIn(file: string): Record<string, string> {
  try {
    const text = userText(fs.readFileSync(file), file);
    return (createRequire(import.meta.url)("dotenv") as typeof import("dotenv")).parse(text);
  } catch {
    // It is absent or a folder, or else a run that reads it says what is wrong.
    return {};
  }
}
