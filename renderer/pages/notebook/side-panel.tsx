import type { ReactNode } from "react";
import { useShallow } from "zustand/shallow";
import { useActions, useNotebook } from "./model/cell-actions.ts";

/** The notebook's headings, and the kernel's variables. Each leads to its cell. */
export function SidePanel(): ReactNode {
  const actions = useActions();
  const variables = useNotebook((state) => state.variables);
  const foreign = useNotebook(({ status }) => Boolean(status?.foreign));
  // As strings, so that typing elsewhere does not draw them again.
  const headings = useNotebook(
    useShallow(({ order, cells }) =>
      order.flatMap((id) => {
        const { kind, source = "" } = cells.get(id) ?? {};
        const found =
          kind === "markdown" ? source.replace(/^```[^]*?^```/gm, "").match(/^#{1,3} .*/gm) : null;
        return found?.map((line) => `${id} ${line}`) ?? [];
      }),
    ),
  );
  return (
    <aside className="notebook-panel scroll" aria-label="Outline and variables">
      {headings.length > 0 && (
        <nav aria-label="Outline">
          <header className="heading">
            <h2>Outline</h2>
          </header>
          {headings.map((heading, position) => {
            const [id = "", marks = "", ...words] = heading.split(" ");
            return (
              <button
                key={position}
                className="clip"
                data-level={marks.length}
                onClick={() => actions.reveal(id)}
              >
                {words.join(" ")}
              </button>
            );
          })}
        </nav>
      )}
      <section aria-label="Variables" hidden={foreign}>
        <header className="heading">
          <h2>Variables</h2>
          <span className="count">{variables.length}</span>
        </header>
        {variables.length === 0 && <p className="muted">Run a cell that declares one.</p>}
        {variables.map(({ name, type, preview, cell }) => (
          <button key={name} className="variable" title={preview} onClick={() => actions.reveal(cell)}>
            <code className="clip">{name}</code>
            <span className="clip muted">{type}</span>
            <code className="clip muted">{preview}</code>
          </button>
        ))}
      </section>
    </aside>
  );
}
