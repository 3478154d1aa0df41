import fs from "node:fs";
import { z } from "zod";

const MAX_RECENT = 10;

const schema = z.object({
  /** Workspaces, latest first. */
  recent: z.array(z.string()),
  bounds: z
    .object({ x: z.int(), y: z.int(), width: z.int().positive(), height: z.int().positive() })
    .nullable(),
  maximized: z.boolean(),
});

/** What the shell remembers between launches. */
export type ShellState = z.infer<typeof schema>;

export function readShellState(file: string): ShellState {
  try {
    return schema.parse(JSON.parse(fs.readFileSync(file, "utf8")));
  } catch {
    return { recent: [], bounds: null, maximized: false };
  }
}

export function withRecent(state: ShellState, workspace: string): ShellState {
  return { ...state, recent: [...new Set([workspace, ...state.recent])].slice(0, MAX_RECENT) };
}
