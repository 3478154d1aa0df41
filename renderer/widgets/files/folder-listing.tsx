import { File, Folder, Link2Off } from "lucide-react";
import type { ReactNode } from "react";
import type { FileInfo } from "../../../engine/host/protocol.ts";
import { formatCount } from "../../kit/format.ts";
import { baseName, formatSize } from "./file-names.ts";

export const NOT_READ = { outside: "a link to no file of this folder", special: "a pipe or a device" };

interface Props {
  folder: FileInfo;
  onOpen: (path: string) => void;
  limit?: number;
}

export function FolderListing({ folder, onOpen, limit = Infinity }: Props): ReactNode {
  const shown = folder.entries.slice(0, limit);
  const more = `and ${formatCount(folder.total - shown.length)} more`;
  return (
    <ul className="folder-listing" aria-label={`Files in ${baseName(folder.path)}`}>
      {shown.map(({ path, kind, size, missing }) => (
        <li key={path}>
          {kind === "file" ? <File /> : kind === "folder" ? <Folder /> : <Link2Off />}
          {kind === "file" || kind === "folder" ? (
            <button className="link clip" onClick={() => onOpen(path)}>
              {baseName(path)}
            </button>
          ) : (
            <span className="clip">{baseName(path)}</span>
          )}
          <span className="muted">
            {kind === "file" ? formatSize(size) : kind !== "folder" && NOT_READ[kind]}
            {missing > 0 && ", left out"}
          </span>
        </li>
      ))}
      {folder.total === 0 && <li className="muted">Empty</li>}
      {folder.total > shown.length && (
        <li className="muted">
          {shown.length < folder.entries.length ? (
            <button className="link" onClick={() => onOpen(folder.path)}>
              {more}
            </button>
          ) : (
            `${more}, which flowscope files lists`
          )}
        </li>
      )}
    </ul>
  );
}
