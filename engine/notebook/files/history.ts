import fs from "node:fs";
import path from "node:path";
import { confine } from "../../system/confine.ts";
import { InputError } from "../../system/input-error.ts";
import { makePrivateFolder } from "../../store/runs/workspace.ts";
import { readNotebookText } from "./notebook-file.ts";
import { writeText } from "./text-file.ts";

const MAX_VERSIONS = 30;
const MAX_BYTES = 200 * 2 ** 20;
/** These stay, however large. */
const MIN_VERSIONS = 3;

const REASONS = {
  edits: "Before later edits",
  unsaved: "Not saved to the file",
  outside: "Before the file changed on disk",
  overwritten: "The file that was overwritten",
  cleared: "Before outputs were cleared",
  restored: "Before a version was restored",
  deleted: "When it was deleted",
};

export type VersionReason = keyof typeof REASONS;

export interface EarlierVersion {
  id: string;
  time: number;
  reason: string;
}

/** A notebook's earlier versions. They are plain copies in `.flowscope/history/NAME/`, which any tool can open. */
export class History {
  constructor(
    private readonly workspace: string,
    private name: string,
  ) {}

  /** The latest first. */
  list(): EarlierVersion[] {
    const folder = path.dirname(this.fileOf("any"));
    const versions = (fs.existsSync(folder) ? fs.readdirSync(folder) : []).flatMap((id) => {
      const [, time, reason = ""] = /^(\d+)-(\w+)\.\w+$/.exec(id) ?? [];
      return Object.hasOwn(REASONS, reason)
        ? [{ id, time: Number(time), reason: REASONS[reason as VersionReason] }]
        : [];
    });
    return versions.sort((a, b) => b.time - a.time);
  }

  read(id: string): string {
    if (!this.list().some((version) => version.id === id))
      throw new InputError(`That version of ${this.name} is no longer kept. Choose another.`);
    return readNotebookText(this.fileOf(id), `That version of ${this.name}`);
  }

  /** Gives the version's id. */
  keep(text: string, reason: VersionReason): string {
    const earlier = this.list();
    const [latest] = earlier;
    if (latest && fs.readFileSync(this.fileOf(latest.id), "utf8") === text) return latest.id;
    const id = `${Math.max(Date.now(), (latest?.time ?? 0) + 1)}-${reason}${path.extname(this.name)}`;
    const file = this.fileOf(id);
    makePrivateFolder(this.workspace, path.dirname(file));
    writeText(file, `A copy of ${this.name}`, text);
    let bytes = fs.statSync(file).size;
    for (const [position, { id }] of earlier.entries()) {
      bytes += fs.statSync(this.fileOf(id)).size;
      const count = position + 2;
      if (count > MAX_VERSIONS || (count > MIN_VERSIONS && bytes > MAX_BYTES)) fs.rmSync(this.fileOf(id));
    }
    return id;
  }

  /** Versions that cannot be moved stay under the old name: the notebook has been renamed already. */
  rename(name: string): void {
    const former = new History(this.workspace, this.name);
    this.name = name;
    try {
      for (const { id } of former.list()) {
        makePrivateFolder(this.workspace, path.dirname(this.fileOf(id)));
        fs.renameSync(former.fileOf(id), this.fileOf(id));
      }
    } catch (error) {
      console.error(`The history of ${former.name} was not moved: ${(error as Error).message}`);
    }
  }

  private fileOf(id: string): string {
    // `.flowscope` may itself be a link to a larger disk.
    return confine(
      path.join(this.workspace, ".flowscope"),
      path.join("history", this.name, id),
      "may be new",
    );
  }
}
