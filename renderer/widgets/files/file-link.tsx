import "./files.css";
import { File, Folder, Image } from "lucide-react";
import type { ReactNode } from "react";
import type { KeptFile } from "../../../engine/host/protocol.ts";
import { showFile } from "../../model/shown-file.ts";
import { kindOf } from "../viewers/kinds.ts";
import { formatSize } from "./file-names.ts";

/** A file value, where a value is shown. */
export function FileLink({
  run,
  file: { path, name, size, folder },
}: {
  run: string;
  file: KeptFile;
}): ReactNode {
  return (
    <span className="file-link clip">
      <button className="link" onClick={() => showFile({ run, path, atEnd: false })}>
        {folder ? <Folder /> : kindOf(name) === "image" ? <Image /> : <File />}
        {name}
      </button>{" "}
      <span className="muted">{formatSize(size)}</span>
    </span>
  );
}
