import type { ReactNode } from "react";
import type { OutputTail } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { Problem } from "../../kit/problem.tsx";
import { terminalText } from "../../kit/terminal-text.ts";
import { useFollowedEnd } from "../../kit/use-followed-end.ts";
import { showFile } from "../../model/shown-file.ts";
import { formatSize } from "../../widgets/files/file-names.ts";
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
      <Stream
        name={stream}
        tail={tail}
        onOpen={() =>
          showFile({
            run,
            path: `output/${uid === null ? "run" : `${uid}.${execution}`}.${stream}`,
            atEnd: true,
          })
        }
      />
    </Field>
  ));
}

function Stream({ name, tail, onOpen }: { name: string; tail: OutputTail; onOpen: () => void }): ReactNode {
  const { skipped } = tail;
  const text = terminalText(tail.text);
  const followed = useFollowedEnd(text, true);
  return (
    <>
      <Copyable subject={name} text={text}>
        <pre className="stream" tabIndex={0} {...followed}>
          {text}
        </pre>
      </Copyable>
      <button className="link" onClick={onOpen}>
        {skipped > 0 ? `Open all of ${name}, with the ${formatSize(skipped)} before this` : `Open ${name}`}
      </button>
    </>
  );
}
