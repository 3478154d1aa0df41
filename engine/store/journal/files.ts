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
  /** The names in a folder, and none if it is absent. */
  list(folder: string): string[];
  /** The same files, but a link that leads out of the folder is refused: a run's folder can come from anyone. */
  confined(): Files;
}
