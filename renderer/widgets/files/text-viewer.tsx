import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState, type ReactNode } from "react";
import { useStore } from "zustand";
import type { FileInfo } from "../../../engine/host/protocol.ts";
import { Problem } from "../../kit/problem.tsx";
import { plainText } from "../../kit/terminal-text.ts";
import { formatSize } from "./file-names.ts";
import { TextSearch } from "./text-search.tsx";
import { TextWindow } from "./text-window.ts";

/** The next piece is fetched when the edge of those on the page is this near. */
const MARGIN_PX = 600;

interface Props {
  run: string;
  file: FileInfo;
  /** Opens at the end, and follows it. */
  atEnd: boolean;
}

/** A text of any size. Key it by its file. */
export function TextViewer({ run, file, atEnd }: Props): ReactNode {
  const { path, size, modified, missing } = file;
  const [text] = useState(() => new TextWindow(run, path));
  const { pieces, scroll, error } = useStore(text.state);
  const [following, setFollowing] = useState(atEnd);
  const [place, setPlace] = useState(0);
  const box = useRef<HTMLPreElement>(null);
  /** Where each piece began before the latest change, by its offset. */
  const tops = useRef(new Map<string, number>());

  const onChange = useEffectEvent(() => {
    if (following) text.jump({ before: size }, "end");
    else if (pieces.length === 0) text.jump({ after: 0 }, "top");
    else text.reload(size);
  });
  useEffect(() => onChange(), [size, modified]);

  useLayoutEffect(() => {
    const pre = box.current;
    if (!pre || pieces.length === 0) return;
    const spans = [...pre.children] as HTMLElement[];
    const stayed = spans.find(({ dataset }) => tops.current.has(dataset.from ?? ""));
    const middle = pre.querySelector("mark")?.offsetTop ?? pre.scrollHeight / 2;
    pre.scrollTop = {
      top: 0,
      end: pre.scrollHeight,
      middle: middle - pre.clientHeight / 2,
      kept:
        pre.scrollTop + (stayed ? stayed.offsetTop - (tops.current.get(stayed.dataset.from ?? "") ?? 0) : 0),
    }[scroll];
    tops.current = new Map(spans.map(({ dataset, offsetTop }) => [dataset.from ?? "", offsetTop]));
  }, [pieces, scroll]);

  const [first, last] = [pieces[0], pieces.at(-1)];
  const onScroll = ({ scrollTop, scrollHeight, clientHeight }: HTMLElement): void => {
    if (!first || !last) return;
    const below = scrollHeight - scrollTop - clientHeight;
    setFollowing(below < 2 && last.to === last.size);
    setPlace(first.from + ((last.to - first.from) * scrollTop) / Math.max(1, scrollHeight - clientHeight));
    if (scrollTop < MARGIN_PX) text.extend("before", missing);
    if (below < MARGIN_PX) text.extend("after", missing);
  };
  const goTo = (offset: number): void => {
    setFollowing(offset >= size);
    setPlace(offset);
    if (offset >= size) text.jump({ before: size }, "end");
    else if (offset <= missing) text.jump({ after: 0 }, "top");
    else text.jump({ around: offset }, "middle");
  };

  return (
    <div className="fill">
      <div className="file-tools">
        <TextSearch
          {...{ run, file }}
          onMatch={({ at, bytes }) => {
            setFollowing(false);
            text.jump({ around: at, marks: bytes }, "middle");
          }}
        />
        {first && last && (first.from > missing || last.to < last.size) && (
          <input
            type="range"
            aria-label="Place in the file"
            aria-valuetext={formatSize(Math.round(place))}
            min={0}
            max={1000}
            value={Math.round((1000 * (place - missing)) / (size - missing))}
            onChange={({ target }) => goTo(missing + (target.valueAsNumber / 1000) * (size - missing))}
          />
        )}
        <button className="chip" onClick={() => goTo(0)}>
          Start
        </button>
        <button
          className="chip"
          aria-pressed={following}
          onClick={() => (following ? setFollowing(false) : goTo(size))}
        >
          {path.startsWith("files/") ? "End" : "Follow"}
        </button>
      </div>
      {missing > 0 && <p className="file-note">This export lacks the first {formatSize(missing)}.</p>}
      <Problem>{error}</Problem>
      <pre ref={box} className="file-text" tabIndex={0} onScroll={(event) => onScroll(event.currentTarget)}>
        {pieces.map(({ from, parts: [before = "", marked, after = ""] }) => (
          <span key={from} data-from={from}>
            {plainText(before)}
            {marked !== undefined && <mark>{plainText(marked)}</mark>}
            {plainText(after)}
          </span>
        ))}
      </pre>
    </div>
  );
}
