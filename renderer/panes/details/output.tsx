import { useLayoutEffect, useRef, type ReactNode } from "react";
import type { OutputTail } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { formatCount } from "../../kit/format.ts";
import { Problem } from "../../kit/problem.tsx";
import { terminalText } from "../../kit/terminal-text.ts";
import { Copyable } from "../../widgets/values/copyable.tsx";
import { Field } from "../../widgets/field.tsx";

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
      <Stream name={stream} tail={tail} />
    </Field>
  ));
}

function Stream({ name, tail }: { name: string; tail: OutputTail }): ReactNode {
  const { skipped, file } = tail;
  const text = terminalText(tail.text);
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
      <Copyable subject={name} text={text}>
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
      </Copyable>
    </>
  );
}
