import "./state.css";
import type { ReactNode } from "react";
import type { Change } from "../../../engine/host/protocol.ts";

export function Changes({ changes }: { changes: Change[] }): ReactNode {
  return (
    <div className="changes">
      {changes.map(({ path, before, after }) => (
        <p key={path} title={`${path} ${before ?? ""} → ${after ?? ""}`}>
          {path && <span className="muted">{path}</span>}{" "}
          {before !== null && <del className="clip">{before}</del>}
          {before !== null && " → "}
          {before === null && after !== null && "+ "}
          {after !== null ? <ins className="clip">{after}</ins> : before !== null && <em>removed</em>}
        </p>
      ))}
    </div>
  );
}
