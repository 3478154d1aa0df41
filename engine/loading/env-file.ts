import fs from "node:fs";
import { createRequire } from "node:module";
import { userText } from "../system/user-text.ts";

/** A variable that is already set stays as it is. In a run's thread, this reaches that run and its workers only. */
export function addToEnvironment(variables: Record<string, string>): void {
  for (const [name, value] of Object.entries(variables)) process.env[name] ||= value;
}

/** The file may be absent, or a folder, as a Python environment named `.env` is. */
export function readEnvFile(file: string): Record<string, string> {
  if (!fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return {};
  const { parse } = createRequire(import.meta.url)("dotenv") as typeof import("dotenv");
  return parse(userText(fs.readFileSync(file), file));
}

export function loadEnvFile(file: string): void {
  addToEnvironment(readEnvFile(file));
}
