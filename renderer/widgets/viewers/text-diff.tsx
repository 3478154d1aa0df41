import "./viewers.css";
import { useVirtualizer } from "@tanstack/react-virtual";
import { diffWordsWithSpace } from "diff";
import { useMemo, useRef, useState, type ReactNode } from "react";
import { Empty } from "../../kit/empty.tsx";
import { formatCount } from "../../kit/format.ts";
import { diffRows, foldRows, type DiffLine, type DiffRow, type LineDiff } from "./diff-rows.ts";

const LINE_HEIGHT = 17;
const MAX_LINE_LENGTH = 2000;
const MAX_CHANGED_WORDS = 40;

/** Two texts side by side, with their unchanged stretches folded. */
export function TextDiff({ left, right }: { left: string; right: string }): ReactNode {
  const diff = useMemo(() => (left === right ? null : diffRows(left, right)), [left, right]);
  if (!diff) return <Empty title="The two files are the same" />;
  if (!diff.rows.some(({ changed }) => changed))
    return (
      <Empty title="The two files have the same lines">Only line ends or a byte order mark differ.</Empty>
    );
  return <Rows diff={diff} />;
}

const NONE: ReadonlySet<number> = new Set();

function Rows({ diff }: { diff: LineDiff }): ReactNode {
  const [unfolded, setUnfolded] = useState({ diff, folds: NONE });
  const opened = unfolded.diff === diff ? unfolded.folds : NONE;
  const items = useMemo(() => foldRows(diff.rows, opened), [diff, opened]);
  const differing = useMemo(() => diff.rows.filter(({ changed }) => changed).length, [diff]);
  const scroller = useRef<HTMLDivElement>(null);
  // oxlint-disable-next-line react/incompatible-library -- the React Compiler is not used
  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LINE_HEIGHT,
    overscan: 20,
  });
  const unfold = (from: number): void => {
    setUnfolded({ diff, folds: new Set([...opened, from]) });
    // The button that has the focus is about to go.
    scroller.current?.focus();
  };
  return (
    <div className="fill">
      <p className="viewer-bar muted">
        {formatCount(differing, "line")} {differing === 1 ? "differs" : "differ"}
        {diff.byPosition && ". Too many to align, so each line is compared with the one of the same number."}
      </p>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, so keys must reach it */}
      <div ref={scroller} className="text-diff scroll" role="group" aria-label="Differences" tabIndex={0}>
        <div style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const item = items[index];
            return (
              <div key={index} ref={list.measureElement} data-index={index} style={{ top: start }}>
                {item && "from" in item && (
                  <button className="link" onClick={() => unfold(item.from)}>
                    Show {formatCount(item.count, "unchanged line")}
                  </button>
                )}
                {item && "changed" in item && <Row row={item} />}
              </div>
            );
          })}
        </div>
      </div>
    </div>
  );
}

function Row({ row: { changed, left, right } }: { row: DiffRow }): ReactNode {
  const words = useMemo(
    () =>
      changed && left && right
        ? diffWordsWithSpace(clipped(left), clipped(right), { maxEditLength: MAX_CHANGED_WORDS })
        : undefined,
    [changed, left, right],
  );
  return [left, right].map((line, side) => {
    const Mark = side === 0 ? "del" : "ins";
    const own = words?.filter((word) => !(side === 0 ? word.added : word.removed));
    return (
      <div key={side} data-change={changed && line ? Mark : undefined} data-absent={!line || undefined}>
        <span className="muted">{line?.number}</span>
        <span>{changed && line && (side === 0 ? "−" : "+")}</span>
        <span>
          {own?.map(({ value, added, removed }, n) =>
            added || removed ? <Mark key={n}>{value}</Mark> : value,
          ) ??
            (line && clipped(line))}
          {line && line.text.length > MAX_LINE_LENGTH && (
            <i className="muted"> and {formatCount(line.text.length - MAX_LINE_LENGTH, "more character")}</i>
          )}
        </span>
      </div>
    );
  });
}

function clipped({ text }: DiffLine): string {
  return text.slice(0, MAX_LINE_LENGTH);
}
