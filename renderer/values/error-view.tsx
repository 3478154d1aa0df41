import type { ReactNode } from "react";
import type { ErrorSummary } from "../../engine/host/protocol.ts";
import { useWorkspace } from "../host/workspace.ts";
import { formatFile } from "../kit/format.ts";

export function ErrorView({ error, caused = false }: { error: ErrorSummary; caused?: boolean }): ReactNode {
  const workspace = useWorkspace();
  const { name, code, message, source, stack, cause } = error;
  return (
    <>
      <div className="error-view">
        <p>
          {caused && "Caused by "}
          <strong className="bad">{code === null ? name : `${name} (${code})`}</strong>: {message}
        </p>
        {source && (
          <code>
            {formatFile(source.file, workspace.path)}:{source.line}
          </code>
        )}
        {stack && (
          <details>
            <summary className="muted">Stack</summary>
            <pre>{stack}</pre>
          </details>
        )}
      </div>
      {cause && <ErrorView error={cause} caused />}
    </>
  );
}
