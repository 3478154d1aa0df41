import "./file-bar.css";
import type { ReactNode } from "react";

export function FileName({ file }: { file: string }): ReactNode {
  const cut = file.lastIndexOf("/") + 1;
  return (
    <h2 className="clip" title={file}>
      <span className="muted">{file.slice(0, cut)}</span>
      {file.slice(cut)}
    </h2>
  );
}
