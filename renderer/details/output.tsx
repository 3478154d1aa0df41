import { useLayoutEffect, useRef, type ReactNode } from "react";
import type { OutputTail } from "../../engine/host/protocol.ts";
import { useQuery } from "../host/use-query.ts";
import { formatCount } from "../kit/format.ts";
import { Problem } from "../kit/problem.tsx";
import { Field } from "./field.tsx";

const POLL_MS = 250;

interface Props {
  run: string;
  uid: string | null;
  execution: number;
  live: boolean;
  /** Shown while nothing has been printed. */
  children?: ReactNode;
}

export function Output({ run, uid, execution, live, children }: Props): ReactNode {
  const refresh = { version: String(live), everyMs: live ? POLL_MS : undefined };
  const { data: output, error } = useQuery("output", [run, uid, execution], refresh);
  if (!output) return <Problem>{error}</Problem>;
  const printed = Object.entries(output).filter(([, tail]) => tail.text !== "");
  if (printed.length === 0) return children;
  return printed.map(([stream, tail]) => (
    <Field key={stream} name={stream}>
      <Stream tail={tail} />
    </Field>
  ));
}

function Stream({ tail: { text, skipped, file } }: { tail: OutputTail }): ReactNode {
  const box = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (atEnd.current && text) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);
  return (
    <>
      {skipped > 0 && (
        <p className="muted">
          The first {formatCount(skipped, "byte")} are only in <code>{file}</code>
        </p>
      )}
      <pre
        ref={box}
        className="stream"
        tabIndex={0}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          atEnd.current = scrollHeight - scrollTop - clientHeight < 4;
        }}
      >
        {text}
      </pre>
    </>
  );
}
