import { ChevronDown, ChevronUp } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";
import type { FileInfo, Search } from "../../../engine/host/protocol.ts";
import { host } from "../../connection/connection.ts";

type Match = NonNullable<Search["match"]>;

interface Props {
  run: string;
  file: FileInfo;
  onMatch: (match: Match) => void;
}

/** Goes from match to match through a file of any size, and around its end. */
export function TextSearch({ run, file, onMatch }: Props): ReactNode {
  const [text, setText] = useState("");
  const [status, setStatus] = useState("");
  const last = useRef<Match | null>(null);
  /** Counts searches, so that one stops when another begins. */
  const turn = useRef(0);
  useEffect(
    () => () => {
      turn.current++;
    },
    [],
  );

  async function find(backwards: boolean): Promise<void> {
    turn.current++;
    const ours = turn.current;
    const edge = backwards ? file.size : 0;
    const starts = last.current ? [last.current.at + (backwards ? 0 : 1), edge] : [edge];
    for (const [round, start] of starts.entries()) {
      for (let from: number | null = start; from !== null;) {
        const { match, next }: Search = await host.findInFile(run, file.path, text, from, backwards);
        if (turn.current !== ours) return;
        if (match) {
          last.current = match;
          setStatus(round === 0 ? "" : `Went on from the ${backwards ? "end" : "start"}`);
          return onMatch(match);
        }
        if (next !== null) setStatus(`Searching, at ${Math.round((100 * next) / file.size)}%`);
        from = next;
      }
    }
    setStatus("Not found");
  }
  const search = (backwards: boolean): void => {
    if (text !== "") find(backwards).catch((error: Error) => setStatus(error.message));
  };

  return (
    <>
      <input
        type="search"
        aria-label="Search the file"
        placeholder="search"
        spellCheck={false}
        value={text}
        onChange={(event) => {
          turn.current++;
          last.current = null;
          setText(event.target.value);
          setStatus("");
        }}
        onKeyDown={(event) => event.key === "Enter" && search(event.shiftKey)}
      />
      <button
        className="icon-button"
        aria-label="Previous match"
        title="Previous match (Shift+Enter)"
        onClick={() => search(true)}
      >
        <ChevronUp />
      </button>
      <button
        className="icon-button"
        aria-label="Next match"
        title="Next match (Enter)"
        onClick={() => search(false)}
      >
        <ChevronDown />
      </button>
      <span className="muted clip" role="status">
        {status}
      </span>
    </>
  );
}
