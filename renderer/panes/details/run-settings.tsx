import type { ReactNode } from "react";
import type { RunOverview } from "../../../engine/host/protocol.ts";
import { formatCount } from "../../kit/format.ts";
import { ValueTree } from "../../widgets/values/value-tree.tsx";
import { Field } from "../../widgets/field.tsx";

export function RunSettings({ run }: { run: RunOverview }): ReactNode {
  const { provenance } = run;
  return (
    <div className="detail">
      <Field name="Settings">
        <ValueTree
          run={run.id}
          source={{ of: "run", part: "settings" }}
          version={JSON.stringify(run.settings)}
        />
      </Field>
      <Field name="File">{run.file ?? "A plain script"}</Field>
      <Field name="Started">{new Date(run.started).toLocaleString()}</Field>
      {provenance && (
        <>
          <Field name="Process">
            {provenance.pid} on {provenance.host}
          </Field>
          {provenance.gitCommit && <Field name="Commit">{provenance.gitCommit}</Field>}
          <Field name="Versions">
            {Object.entries(provenance.versions)
              .map((entry) => entry.join(" "))
              .join(", ")}
          </Field>
          {provenance.interpreters?.map(({ path, version, packages }) => (
            <Field key={path} name={`Python ${version}`}>
              <details>
                <summary>
                  <code>{path}</code>, with {formatCount(Object.keys(packages).length, "package")}
                </summary>
                <pre>
                  {Object.entries(packages)
                    .map((entry) => entry.join("=="))
                    .join("\n")}
                </pre>
              </details>
            </Field>
          ))}
          {Object.keys(provenance.sources).length > 0 && (
            <Field name="Sources">{Object.keys(provenance.sources).join(", ")}</Field>
          )}
        </>
      )}
    </div>
  );
}
