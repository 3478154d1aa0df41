import type { ReactNode } from "react";
import type { ErrorSummary } from "../../../engine/host/protocol.ts";
import { useQuery } from "../../connection/use-query.ts";
import { useWorkspace } from "../../connection/workspace.ts";
import { formatFile } from "../../kit/format.ts";
import { terminalText } from "../../kit/terminal-text.ts";
import { openSource } from "../../model/open-file.ts";
import { Copyable } from "./copyable.tsx";

const TRACEBACK = "Traceback (most recent call last):";

interface Props {
  error: ErrorSummary;
  /** With a run, the lines around the user's own are shown from the source that it keeps. */
  run?: string | undefined;
  caused?: boolean;
}

export function ErrorView({ error, run, caused = false }: Props): ReactNode {
  const workspace = useWorkspace();
  const { name, code, message, source, stack, cause, raised } = error;
  const traceback =
    raised?.stderr ?? (stack?.includes(TRACEBACK) ? stack.slice(stack.lastIndexOf(TRACEBACK)) : undefined);
  const samePlace = cause?.source?.file === source?.file && cause?.source?.line === source?.line;
  return (
    <>
      <Copyable subject="the error" text={errorText(error)}>
        <div className="error-view">
          <p>
            {caused && "Caused by "}
            {raised && <strong className="bad raised">{terminalText(raised.title)}</strong>}
            <strong className={raised ? undefined : "bad"}>
              {code === null ? name : `${name} (${code})`}
            </strong>
            : {terminalText(raised ? withoutStderr(message, raised.stderr) : message)}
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
          {traceback && <pre className="traceback">{terminalText(traceback)}</pre>}
          {stack && !traceback && (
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

function withoutStderr(message: string, stderr: string): string {
  return message.replace(` The end of its stderr:\n${stderr}`, "");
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
