// Packs: runs' folders in a gzipped tar, each at the top under its id.
//
// A pack can come from anyone. These rules see every entry before anything is written, and also every entry that
// `pack` writes, so that what it makes can be imported. No entry that passes lies or leads outside the runs' folders.
import { InputError } from "../../system/input-error.ts";
import { sizeText } from "../../system/size-text.ts";

/** docs/housekeeping.md states both. */
export const MAX_PACK = { bytes: 1e12, entries: 2_000_000 };

export interface PackEntry {
  path: string;
  /** As the `tar` package names it. */
  type: string;
  size: number;
  linkpath?: string | undefined;
}

/** Content that never changes, which alone may be shared: a resume appends to the rest. */
const SHAREABLE = /^[^/]+\/(values|files|tasks)\/./s;
/** Nothing that Flowscope writes to may be a link. */
const IN_ATTEMPT = /^[^/]+\/tasks\/[^/]+\/./s;
/** It goes up only at its start, so its way up leads through no other link. */
const PLAIN_TARGET = /^(?<up>(?:\.\.(?:\/|$))*)(?!\/)(?<down>.*)$/s;
/** What macOS adds to a folder or to a tar. */
const LITTER = /^(\._[^/]*|\.DS_Store)$/;
const NOT_A_PACK = "it is not a pack of runs, which `flowscope pack` makes";

export class PackRules {
  readonly ids = new Set<string>();
  /** Of the files, once unpacked. */
  bytes = 0;
  private entries = 0;
  private readonly kinds = new Map<string, "folder" | "file" | "link">();

  constructor(private readonly limits = MAX_PACK) {}

  /** The entry with its paths in plain form, or undefined for one that is passed over. Throws the reason to refuse. */
  admit(entry: PackEntry): PackEntry | undefined {
    const { type, size, linkpath = "" } = entry;
    this.count(size);
    const path = plainPath(entry.path);
    if (path === undefined) throw refusal(entry, "would be written outside the runs' folders");
    if (path === "" || LITTER.test(path)) return undefined;
    const [id = "", inside] = path.split("/");
    if (/^\.|[\\\p{Cc}]/u.test(id) || (inside === undefined && type !== "Directory"))
      throw refusal(entry, `is in no run's folder, so ${NOT_A_PACK}`);
    this.ids.add(id);
    switch (type) {
      case "Directory":
        this.add(path, "folder");
        return { path, type, size: 0 };
      case "File":
      case "OldFile":
      case "ContiguousFile":
        this.add(path, "file");
        return { path, type: "File", size };
      case "Link": {
        const target = plainPath(linkpath) ?? "";
        if (this.kinds.get(target) !== "file" || !mayShare(target) || !mayShare(path))
          throw refusal(
            entry,
            `is a hard link to ${quoted(linkpath)}, which is no value or file of a packed run`,
          );
        this.add(path, "file");
        return { path, type, size: 0, linkpath: target };
      }
      case "SymbolicLink":
        if (!staysInside(path, linkpath))
          throw refusal(entry, `is a link to ${quoted(linkpath)}, which may lead outside its run's folder`);
        if (!mayBeLink(path)) throw refusal(entry, "is a link, which only an attempt's folder may hold");
        this.add(path, "link");
        return { path, type, size: 0, linkpath };
      default:
        throw refusal(entry, "is a device, a pipe or another special file");
    }
  }

  /** After the last entry. */
  end(): void {
    if (this.ids.size === 0) throw new InputError("it holds no run");
    for (const id of this.ids) {
      if (this.kinds.get(`${id}/journal.jsonl`) !== "file")
        throw new InputError(`its folder ${quoted(id)} has no journal.jsonl, so ${NOT_A_PACK}`);
    }
  }

  private count(size: number): void {
    const { bytes, entries } = this.limits;
    this.bytes += size;
    this.entries++;
    if (!(this.bytes <= bytes))
      throw new InputError(`it is larger than the ${sizeText(bytes)} that a pack may be once unpacked`);
    if (this.entries > entries)
      throw new InputError(
        `it has more than the ${entries.toLocaleString("en")} entries that a pack may have`,
      );
  }

  private add(path: string, kind: "folder" | "file" | "link"): void {
    const earlier = this.kinds.get(path);
    if (earlier === "folder" && kind === "folder") return;
    if (earlier !== undefined)
      throw refusal(
        { path },
        kind === "folder" ? `is a ${earlier}, and has entries inside it` : "comes twice",
      );
    if (path.includes("/")) this.add(path.slice(0, path.lastIndexOf("/")), "folder");
    this.kinds.set(path, kind);
  }
}

export function mayShare(path: string): boolean {
  return SHAREABLE.test(path);
}

export function mayBeLink(path: string): boolean {
  return IN_ATTEMPT.test(path);
}

/** Undefined for one that is absolute or goes up, on any system. No system takes a longer one. */
function plainPath(path: string): string | undefined {
  if (/^([/\\]|[a-z]:)|\0/i.test(path) || goesUp(path) || path.length > 4096) return undefined;
  return path
    .split("/")
    .filter((part) => part !== "" && part !== ".")
    .join("/");
}

function goesUp(path: string): boolean {
  return path.split(/[/\\]/).includes("..");
}

function staysInside(link: string, target: string): boolean {
  const { up, down } = PLAIN_TARGET.exec(target)?.groups ?? {};
  if (up === undefined || down === undefined || plainPath(down) === undefined) return false;
  return Math.ceil(up.length / 3) <= link.split("/").length - 2;
}

function refusal({ path }: Pick<PackEntry, "path">, reason: string): InputError {
  return new InputError(`its entry ${quoted(path)} ${reason}`);
}

function quoted(text: string): string {
  return JSON.stringify(text.slice(0, 200));
}
