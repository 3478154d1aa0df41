import fs from "node:fs";
import path from "node:path";
import { z } from "zod";
import { publish } from "../system/publish.ts";
import { confine } from "../system/confine.ts";

/** What the window remembers. The browser's own storage would forget it, since the port changes. */
export class Preferences {
  readonly values: Record<string, string>;
  private readonly file: string;

  constructor(workspace: string) {
    this.file = path.join(workspace, ".flowscope", "window.json");
    try {
      const text = fs.readFileSync(confine(path.dirname(this.file), this.file), "utf8");
      this.values = z.record(z.string(), z.string()).parse(JSON.parse(text));
    } catch {
      this.values = {};
    }
  }

  /** Nothing is written to a folder that was only looked at, and has no runs. */
  set(key: string, value: string): void {
    this.values[key] = value;
    if (fs.existsSync(path.dirname(this.file))) publish(this.file, JSON.stringify(this.values));
  }
}
