import "./values.css";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { ValueNode, ValuePage, ValueRef } from "../../engine/host/protocol.ts";
import { useQuery } from "../host/use-query.ts";
import { formatCount } from "../kit/format.ts";
import { Problem } from "../kit/problem.tsx";

const CHILDREN_PER_PAGE = 100;
const CHARACTERS_PER_PAGE = 10_000;
/** A longer string may not fit its line, so it can be opened. */
const SHORT_STRING = 30;

interface Place {
  run: string;
  source: ValueRef;
  /** Changes when the value may have. */
  version?: string | undefined;
}

/** A recorded value, fetched a level and a page at a time. With a `preview` it starts folded, and costs nothing. */
export function ValueTree({ preview, ...place }: Place & { preview?: string }): ReactNode {
  return (
    <div className="value-tree">
      {preview === undefined ? (
        <Level place={place} path={[]} text={null} />
      ) : (
        <Fold summary={<span className="clip">{preview}</span>}>
          <Level place={place} path={[]} text={null} />
        </Fold>
      )}
    </div>
  );
}

interface LevelProps {
  place: Place;
  path: number[];
  /** Whether the value is a string; null when that is not known yet. */
  text: boolean | null;
  offset?: number;
}

function Level({ place, path, text, offset = 0 }: LevelProps): ReactNode {
  const [more, setMore] = useState(false);
  const limit = text ? CHARACTERS_PER_PAGE : CHILDREN_PER_PAGE;
  const { run, source, version = "" } = place;
  const { data: page, error } = useQuery("value", [run, source, path, offset, limit], { version });
  if (!page) return <Problem>{error}</Problem>;
  if (text === null && page.text !== null && page.node.size > 0) return <Level {...{ place, path }} text />;
  const left = page.node.size - offset - limit;
  return (
    <>
      <Contents {...{ page, place, path, offset }} />
      {left > 0 && more && <Level {...{ place, path, text }} offset={offset + limit} />}
      {left > 0 && !more && (
        <button className="link value-line" onClick={() => setMore(true)}>
          Show more ({formatCount(left, text ? "character" : "item")} left)
        </button>
      )}
    </>
  );
}

function Contents(props: { page: ValuePage; place: Place; path: number[]; offset: number }): ReactNode {
  const { page, place, path, offset } = props;
  if (page.text) return <span className="value-text">{page.text}</span>;
  if (page.children.length === 0) {
    return (
      <div className="value-line">
        <Preview node={page.node} />
      </div>
    );
  }
  return page.children.map((node, position) => {
    const text = node.kind === "string";
    const summary = (
      <>
        <span className="muted">{node.key}</span> <Preview node={node} />
      </>
    );
    return node.size > (text ? SHORT_STRING : 0) ? (
      <Fold key={position} summary={summary}>
        <Level {...{ place, text }} path={[...path, offset + position]} />
      </Fold>
    ) : (
      <div key={position} className="value-line">
        {summary}
      </div>
    );
  });
}

function Preview({ node }: { node: ValueNode }): ReactNode {
  return (
    <span className="clip" data-kind={node.kind}>
      {node.preview}
    </span>
  );
}

function Fold({ summary, children }: { summary: ReactNode; children: ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button className="value-line" aria-expanded={open} onClick={() => setOpen(!open)}>
        {open ? <ChevronDown /> : <ChevronRight />}
        {summary}
      </button>
      {open && <div className="value-level">{children}</div>}
    </>
  );
}
