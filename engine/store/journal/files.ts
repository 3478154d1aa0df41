/**
 * A folder of a run or a workspace, to read from: on a disk, or inside an exported page. Names have slashes. A file
 * that is absent gives undefined, and one that cannot be read throws.
 */
export interface Files {
  /** Where the folder is or was, for messages. */
  readonly dir: string;
  size(name: string): number | undefined;
  /** Fewer bytes than `length` where the file ends. */
  read(name: string, offset?: number, length?: number): Buffer | undefined;
  /** An export has masked a key in it, so that it no longer has the hash in its name. */
  isMasked?(name: string): boolean;
  /** The names in a folder, and none if it is absent. */
  list(folder: string): string[];
  /** The same files, but a link that leads out of the folder is refused: a run's folder can come from anyone. */
  confined(): Files;
  /** The folder `name`, here or under `base`. Undefined if it is absent, or if any part of `name` is a link. */
  enter(name: string, base?: string): Promise<Folder | undefined>;
}

/** A folder of users' files, which may be large, slow or still changing. Nothing outside it can be reached. */
export interface Folder {
  readonly dir: string;
  /** The name "" is the folder itself. */
  stat(name: string): Promise<Entry | undefined>;
  /** Sorted. */
  list(name: string): Promise<string[]>;
  /** Fewer bytes than `length` where the file ends. */
  read(name: string, offset: number, length: number): Promise<Buffer>;
}

export interface Entry {
  /** `outside` is a link that leads out of the folder or nowhere, and `special` a pipe or a device. Neither is read. */
  kind: "file" | "folder" | "outside" | "special";
  size: number;
  modified: number;
  /** How many bytes at its start an exported page lacks. */
  missing: number;
  /** It is reached through a link. */
  link?: boolean;
}
