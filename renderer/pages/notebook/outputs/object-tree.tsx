import "../../../widgets/values/values.css";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { TreeData } from "../../../../engine/host/protocol.ts";
import { formatCount } from "../../../kit/format.ts";

const MAX_OPEN_CHILDREN = 24;

export function ObjectTree({ tree }: { tree: TreeData }): ReactNode {
  return (
    <div className="value-tree">
      <Branch node={tree} startOpen={(tree.children?.length ?? 0) <= MAX_OPEN_CHILDREN} />
    </div>
  );
}

function Branch({ node, startOpen = false }: { node: TreeData; startOpen?: boolean }): ReactNode {
  const [open, setOpen] = useState(startOpen);
  const { key, kind, preview, children, more = 0 } = node;
  const summary = (
    <>
      {key !== "" && <span className="muted">{key}</span>}
      <span className={kind === "string" ? "value-text" : "clip"} data-kind={kind}>
        {preview}
      </span>
    </>
  );
  if (!children) return <div className="value-line">{summary}</div>;
  return (
    <>
      <button className="value-line" aria-expanded={open} onClick={() => setOpen(!open)}>
        {open ? <ChevronDown /> : <ChevronRight />}
        {summary}
      </button>
      {open && (
        <div className="value-level">
          {children.map((child, position) => (
            <Branch key={position} node={child} />
          ))}
          {more > 0 && (
            <p className="value-line muted">
              {formatCount(more)} more. To see them, make this part a cell's value.
            </p>
          )}
        </div>
      )}
    </>
  );
}
