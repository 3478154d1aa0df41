// A tree that is all in the window, such as a cell's value or a JSON file. It looks as a recorded value does.
import "./tree.css";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { TreeData } from "../../../engine/host/protocol.ts";
import { formatCount } from "../../kit/format.ts";

const MAX_OPEN_CHILDREN = 24;
const CHILDREN_PER_PAGE = 200;

export interface TreeNode extends Omit<TreeData, "children"> {
  /** An array, or a stand-in that makes the nodes when they are shown. */
  children?: { length: number; slice(from: number, to: number): TreeNode[] };
}

/** Unless `open` says otherwise, a root with many children starts folded. */
export function ObjectTree({ tree, open }: { tree: TreeNode; open?: boolean }): ReactNode {
  return (
    <div className="value-tree">
      <Branch node={tree} startOpen={open ?? (tree.children?.length ?? 0) <= MAX_OPEN_CHILDREN} />
    </div>
  );
}

function Branch({ node, startOpen = false }: { node: TreeNode; startOpen?: boolean }): ReactNode {
  const [open, setOpen] = useState(startOpen);
  const [limit, setLimit] = useState(CHILDREN_PER_PAGE);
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
          {children.slice(0, limit).map((child, position) => (
            <Branch key={position} node={child} />
          ))}
          {children.length > limit && (
            <button className="link value-line" onClick={() => setLimit(2 * limit)}>
              Show more ({formatCount(children.length - limit, "item")} left)
            </button>
          )}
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
