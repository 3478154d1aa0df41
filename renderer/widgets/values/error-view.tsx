import type { ReactNode } from "react";
import type { ErrorSummary } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { formatFile } from "../../kit/format.ts";
import { terminalText } from "../../kit/terminal-text.ts";
import { openSource } from "../../model/open-file.ts";
import { Copyable } from "./copyable.tsx";

interface Props {
  error: ErrorSummary;
  /** With a run, the lines around the user's own are shown from the source that it keeps. */
  run?: string | undefined;
  caused?: boolean;
}

export function ErrorView({ error, run, caused = false }: Props): ReactNode {
  const workspace = useWorkspace();
  const { name, code, message, source, stack, cause } = error;
  const samePlace = cause?.source?.file === source?.file && cause?.source?.line === source?.line;
  return (
    <>
      <Copyable subject="the error" text={errorText(error)}>
        <div className="error-view">
          <p>
            {caused && "Caused by "}
            <strong className="bad">{code === null ? name : `${name} (${code})`}</strong>:{" "}
            {terminalText(message)}
          </p>
          {source && (
            <button
              className="link"
              disabled={workspace.exported}
              onClick={() => openSource(formatFile(source.file, workspace.path), source.line)}
            >
              <code>
                {formatFile(source.file, workspace.path)}:{source.line}
              </code>
            </button>
          )}
          {source && run !== undefined && <Excerpt run={run} {...source} />}
          {stack && (
            <details>
              <summary className="muted">Stack</summary>
              <pre>{stack}</pre>
            </details>
          )}
        </div>
      </Copyable>
      {cause && <ErrorView error={cause} run={samePlace ? undefined : run} caused />}
    </>
  );
}

/** With its causes, as a bug report wants it. */
function errorText({ name, message, stack, cause }: ErrorSummary): string {
  const own = stack?.includes(message) ? stack : [`${name}: ${message}`, stack].filter(Boolean).join("\n");
  return terminalText(own) + (cause ? `\nCaused by ${errorText(cause)}` : "");
}

function Excerpt({ run, file, line }: { run: string; file: string; line: number }): ReactNode {
  const { data: excerpt } = useQuery("excerpt", [run, file, line], { version: "" });
  if (!excerpt) return null;
  return (
    <pre className="excerpt">
      {excerpt.lines.map((text, position) => {
        const number = excerpt.from + position;
        const Line = number === line ? "mark" : "span";
        return (
          <Line key={number} data-line={number}>
            {text}
          </Line>
        );
      })}
    </pre>
  );
}
