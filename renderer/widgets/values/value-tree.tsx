// Recorded values and errors. A value stays with the host, which sends one level and one page of it at a time, so
// its size does not matter to the window.
import "./values.css";
import { ChevronDown, ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { ValueNode, ValuePage, ValueRef } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";
import { useQuery } from "../../connection/use-query.ts";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { AtomsView } from "../viewers/atoms-view.tsx";
import { FileLink } from "../files/file-link.tsx";
import { CopyButton } from "../../kit/copy-button.tsx";
import { Sparkline } from "./sparkline.tsx";
import { ValueTable } from "./value-table.tsx";

const CHILDREN_PER_PAGE = 100;
const CHARACTERS_PER_PAGE = 10_000;
/** A longer string may not fit its line, so it can be opened. */
const MAX_SHORT_STRING = 30;
const MIN_PLOTTED = 4;

interface Place {
  run: string;
  source: ValueRef;
  /** Changes when the value may have. */
  version?: string | undefined;
}

interface Props extends Place {
  preview?: string;
  /** Positions that lead to the part to show. */
  path?: number[];
}

/** A recorded value, fetched a level and a page at a time. With a `preview` it starts folded, and costs nothing. */
export function ValueTree({ preview, path = [], ...place }: Props): ReactNode {
  const level = <Level {...{ place, path }} text={null} />;
  const copy = <CopyPart {...{ place, path }} subject="the value" />;
  if (preview === undefined) {
    return (
      <div className="value-tree value-row value-root">
        {level}
        {copy}
      </div>
    );
  }
  return (
    <div className="value-tree">
      <Fold summary={<span className="clip">{preview}</span>} copy={copy}>
        {level}
      </Fold>
    </div>
  );
}

function CopyPart({ place, path, subject }: { place: Place; path: number[]; subject: string }): ReactNode {
  return <CopyButton subject={subject} text={() => host.valueText(place.run, place.source, path)} />;
}

function Curve({ place: { run, source, version = "" }, path }: { place: Place; path: number[] }): ReactNode {
  const { data: points } = useQuery("valueCurve", [run, source, path], { version });
  return points && <Sparkline points={points} />;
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
  if (page.node.file) return <FileLink run={run} file={page.node.file} />;
  if (page.tabular) return <ValueTable {...{ run, source, path, version }} />;
  if (text === null && page.text !== null && page.node.size > 0) return <Level {...{ place, path }} text />;
  const left = page.node.size - offset - limit;
  const plotted = page.node.kind === "list" && offset === 0 && page.node.size >= MIN_PLOTTED;
  const isArguments = source.of === "work" && source.part === "args" && path.length === 0;
  return (
    <>
      {plotted && !isArguments && page.children[0]?.kind === "number" && <Curve {...{ place, path }} />}
      {page.atoms && offset === 0 && <AtomsView {...place} path={path} atoms={page.atoms} />}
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
    const text = node.kind === "string" || node.kind === "other";
    const summary = (
      <>
        <span className="muted">{typeof node.key === "number" ? `[${node.key}]` : node.key}</span>{" "}
        {node.file ? <FileLink run={place.run} file={node.file} /> : <Preview node={node} />}
      </>
    );
    const inner = [...path, offset + position];
    const copy = <CopyPart place={place} path={inner} subject={String(node.key)} />;
    return !node.file && node.size > (text ? MAX_SHORT_STRING : 0) ? (
      <Fold key={position} {...{ summary, copy }}>
        <Level {...{ place, text }} path={inner} />
      </Fold>
    ) : (
      <div key={position} className="value-row">
        <div className="value-line">{summary}</div>
        {copy}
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

function Fold({ summary, copy, children }: Record<"summary" | "copy" | "children", ReactNode>): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <div className="value-row">
        <button className="value-line" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? <ChevronDown /> : <ChevronRight />}
          {summary}
        </button>
        {copy}
      </div>
      {open && <div className="value-level">{children}</div>}
    </>
  );
}
