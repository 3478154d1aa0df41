import { useVirtualizer } from "@tanstack/react-virtual";
import {
  memo,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useState,
  type KeyboardEvent,
  type ReactNode,
} from "react";
import type { Page } from "../../engine/host/protocol.ts";
import { MAX_SPANNED, nudgeAt, skippedAt } from "./row-span.ts";

/** A page starts at a multiple of this, so scrolling asks the host only now and then. */
const STRIDE = 40;
export const PAGE_ROWS = 4 * STRIDE;
const TAIL = -1;

/** In a layer of its own, a scroll moves what is drawn and paints only the new rows. */
const SCROLLER = { willChange: "scroll-position" };

interface ItemProps {
  /** In the list, and among the rows that the scroller spans. */
  index: number;
  slot: number;
  total: number;
  top: number;
  /** Only until its row has come. */
  height: number | undefined;
  row: unknown;
  draw: (row: never) => ReactNode;
  measure: (element: Element | null) => void;
}

/** A scroll renders the list at every frame, and each new page repeats most rows of the last. */
const Item = memo(
  ({ index, slot, total, top, height, row, draw, measure }: ItemProps) => (
    <li
      ref={measure}
      data-index={slot}
      aria-posinset={index + 1}
      aria-setsize={total}
      style={{ top, height }}
    >
      {row !== undefined && draw(row as never)}
    </li>
  ),
  (old, next) =>
    old.slot === next.slot &&
    old.total === next.total &&
    old.top === next.top &&
    old.height === next.height &&
    old.draw === next.draw &&
    (old.row === next.row || JSON.stringify(old.row) === JSON.stringify(next.row)),
);

export interface Paging {
  /** What to ask the host for. */
  offset: number;
  setOffset: (offset: number) => void;
}

/** A list that is `live` when it opens starts at its end. */
export function usePaging(live: boolean): Paging {
  const [offset, setOffset] = useState(live ? TAIL : 0);
  return { offset, setOffset };
}

interface Props<Row> {
  label: string;
  page: Page<Row>;
  paging: Paging;
  /** A guess; rows are measured once they are drawn. */
  rowHeight: number;
  /** A row to bring into sight, once for each `key`. */
  reveal?: { key: string; index: number } | undefined;
  children: (row: Row) => ReactNode;
}

/** Draws the rows in sight, of a list of any length. At its end it follows new rows, but not under the pointer. */
export function WindowedList<Row>(props: Props<Row>): ReactNode {
  const { label, page, paging, rowHeight, reveal, children } = props;
  const { offset, setOffset } = paging;
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  /** Where the list has just scrolled itself to, which is no leap of the user's. */
  const steeredTo = useRef<number>(undefined);
  const [following, setFollowing] = useState(offset === TAIL);
  const [held, setHeld] = useState(false);
  const [skipping, setSkipping] = useState(0);
  const spare = Math.max(0, page.total - MAX_SPANNED);
  // oxlint-disable-next-line react/incompatible-library -- the build does not use the React Compiler
  const list = useVirtualizer({
    count: page.total - spare,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 4,
    useFlushSync: false,
  });
  const items = list.getVirtualItems();
  const height = list.getTotalSize();
  const pinned = following && !held;
  const skipped = pinned ? spare : Math.min(skipping, spare);
  if (skipped !== skipping) setSkipping(skipped);
  const first = skipped + (items[0]?.index ?? 0);
  const wanted = pinned ? TAIL : Math.max(0, Math.floor(first / STRIDE) - 1) * STRIDE;

  useEffect(() => setOffset(wanted), [wanted, setOffset]);
  useLayoutEffect(() => {
    if (pinned) scroller.current?.scrollTo({ top: height });
  }, [pinned, height]);
  const bringIntoSight = useEffectEvent(() => {
    if (!reveal) return;
    const inSight = reveal.index >= first && reveal.index < first + items.length;
    const skip = inSight ? skipped : skippedAt(reveal.index / page.total, spare);
    setSkipping(skip);
    list.scrollToIndex(reveal.index - skip);
    steeredTo.current = scroller.current?.scrollTop;
  });
  useEffect(() => bringIntoSight(), [reveal?.key]);

  const onScroll = (): void => {
    if (!scroller.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    // Rows can arrive between a scroll and its event, so only a move upwards counts as leaving the end.
    if (scrollHeight - scrollTop - clientHeight < 2) setFollowing(true);
    else if (scrollTop < lastTop.current) setFollowing(false);
    const leapt = Math.abs(scrollTop - (steeredTo.current ?? lastTop.current)) > 2 * clientHeight;
    lastTop.current = scrollTop;
    steeredTo.current = undefined;
    if (spare === 0) return;
    const share = scrollTop / (scrollHeight - clientHeight);
    if (leapt) return setSkipping(skippedAt(share, spare));
    const nudge = nudgeAt(share, skipped, spare);
    if (nudge === 0) return;
    setSkipping(skipped + nudge);
    const top = scrollTop - nudge * rowHeight;
    scroller.current.scrollTop = top;
    steeredTo.current = top;
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const row = (event.target as HTMLElement).closest("li");
    const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
    const button = next?.querySelector("button");
    if (!button) return;
    event.preventDefault();
    // The row comes into sight, and that brings the rows beyond it into the page.
    button.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "nearest" });
  };

  return (
    <div
      ref={scroller}
      className="windowed-list"
      style={SCROLLER}
      onScroll={onScroll}
      onKeyDown={onKeyDown}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
    >
      <ul aria-label={label} style={{ height }}>
        {items.map(({ index: slot, start, size }) => {
          const index = skipped + slot;
          const row = page.rows[index - page.offset];
          return (
            <Item
              key={index}
              {...{ index, slot, row }}
              total={page.total}
              top={start}
              height={row === undefined ? size : undefined}
              draw={children}
              measure={list.measureElement}
            />
          );
        })}
      </ul>
    </div>
  );
}
