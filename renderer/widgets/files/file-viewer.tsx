// A run's files on the screen. The host finds and reads them, `viewers` draws those of a known format, and all else is
// text. No file becomes a part of the page.
import "./files.css";
import { ArrowUp, Download } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { FileInfo } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { useHostCommand } from "../../connection/use-host-command.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { Empty } from "../../kit/empty.tsx";
import { formatFile } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { CopyButton } from "../../kit/copy-button.tsx";
import { download, saveFile } from "../saving/save-file.ts";
import { FileContent } from "../viewers/file-content.tsx";
import { maxDrawnBytes } from "../viewers/kinds.ts";
import { baseName, folderOf, formatSize } from "./file-names.ts";
import { FolderListing, NOT_READ } from "./folder-listing.tsx";
import { TextViewer } from "./text-viewer.tsx";
import { fetchBytes, useBytes, useFile } from "./use-file.ts";

interface Props {
  run: string;
  path: string;
  /** A text opens at its end, where a running or a failed program has its news. */
  atEnd: boolean;
  /** Another file of the same folder is asked for. */
  onOpen: (path: string) => void;
  /** More buttons. */
  children?: ReactNode;
}

export function FileViewer({ run, path, atEnd, onOpen, children }: Props): ReactNode {
  const { data: file, error } = useFile(run, path);
  const [asText, setAsText] = useState(false);
  const limit = file?.kind === "file" && !file.missing ? maxDrawnBytes(file.path) : null;
  const drawn = file && limit && file.size <= limit && (file.binary || !asText) ? file : null;
  const { data: fetched, error: unread } = useBytes(run, drawn);
  const stale = file?.path !== path || (drawn !== null && fetched?.path !== path);
  const text = (shown: FileInfo, reason?: string): ReactNode => (
    <Text {...{ run, atEnd, reason }} file={shown} />
  );
  const tooLarge = limit !== null && file && file.size > limit;

  return (
    <div className="fill">
      <FileBar {...{ run, path, file, onOpen }}>
        {limit !== null && !file?.binary && !tooLarge && (
          <button className="chip" aria-pressed={asText} onClick={() => setAsText(!asText)}>
            As text
          </button>
        )}
        {children}
      </FileBar>
      <Problem>{error ?? unread}</Problem>
      {file === null && (
        <Empty title="There is no such file">
          It has been deleted, or this machine does not see its disk.
        </Empty>
      )}
      {file && (
        <div className="fill file-body" aria-busy={stale}>
          {file.kind === "folder" ? (
            <div className="scroll">
              <FolderListing folder={file} onOpen={onOpen} />
            </div>
          ) : file.kind !== "file" ? (
            <Empty title={`This is ${NOT_READ[file.kind]}`}>It is not read.</Empty>
          ) : drawn ? (
            fetched && (
              <FileContent
                name={baseName(fetched.path)}
                bytes={fetched.bytes}
                fallback={(reason) => text(file, reason)}
              />
            )
          ) : (
            text(file, tooLarge ? `It is too large to draw: the limit is ${formatSize(limit)}.` : undefined)
          )}
        </div>
      )}
    </div>
  );
}

function Text(props: { run: string; file: FileInfo; atEnd: boolean; reason: string | undefined }): ReactNode {
  const { run, file, atEnd, reason } = props;
  if (file.size === 0) return <Empty title="The file is empty" />;
  if (file.missing === file.size)
    return (
      <Empty title="Left out of this export">
        Only its name and size came along. The run’s owner has it.
      </Empty>
    );
  if (file.binary)
    return (
      <Empty title="This is not UTF-8 text">{reason} Save it, and open it in a program for its format.</Empty>
    );
  return (
    <>
      {reason && <p className="file-note">Shown as text. {reason}</p>}
      <TextViewer key={`${run} ${file.path}`} {...{ run, file, atEnd }} />
    </>
  );
}

interface BarProps extends Pick<Props, "run" | "path" | "onOpen" | "children"> {
  file: FileInfo | null | undefined;
}

/** A file's name, size and place, and the buttons that save and locate it. */
export function FileBar({ run, path, file, onOpen, children }: BarProps): ReactNode {
  const { exported, path: workspace } = useWorkspace();
  const { error, perform } = useHostCommand();
  const shown = file?.path ?? path;
  const folder = folderOf(shown);
  const save = async (size: number): Promise<void> => {
    if (exported) saveFile(baseName(shown), "application/octet-stream", await fetchBytes(run, shown, size));
    else download(baseName(shown), await host.downloadAddress(run, shown));
  };
  return (
    <>
      <div className="file-tools">
        {folder !== null && (
          <button
            className="icon-button"
            aria-label="Open its folder"
            title="Open its folder"
            onClick={() => onOpen(folder)}
          >
            <ArrowUp />
          </button>
        )}
        <h3 className="clip">{baseName(shown)}</h3>
        {file?.kind === "file" && <span className="muted">{formatSize(file.size)}</span>}
        <code className="muted clip file-location" title={file?.location}>
          {file && !exported && formatFile(file.location, workspace)}
        </code>
        {file && !exported && <CopyButton subject="its path" text={() => Promise.resolve(file.location)} />}
        {file?.kind === "file" && file.missing === 0 && (
          <button
            className="icon-button"
            aria-label="Save the file"
            title="Save the file"
            onClick={() => perform(() => save(file.size))}
          >
            <Download />
          </button>
        )}
        {children}
      </div>
      <Problem>{error}</Problem>
    </>
  );
}
