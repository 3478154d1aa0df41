import type { ReactNode } from "react";
import { useActions } from "../model/cell-actions.ts";
import { sanitize } from "../../../widgets/markdown/sanitize.ts";

const LOOK = new CSSStyleSheet();
LOOK.replaceSync(`
  :where(table) { border: 0; border-collapse: collapse; }
  :where(th, td) { padding: 3px 10px; border: 0; border-bottom: 1px solid var(--line); }
  :where(a[href]) { color: var(--active); }
  :where(img) { max-width: 100%; }
  .flowscope-chart { display: block; max-width: 100%; height: auto; background: none !important; color: inherit !important; font-family: inherit; }
  .flowscope-chart svg { --plot-background: var(--surface); overflow: visible; font-family: inherit; }
`);

/** HTML, or a chart. A shadow root keeps its styles in, and the box around that keeps it from covering anything. */
export function Markup({ markup }: { markup: string }): ReactNode {
  const { client } = useActions();
  const fill = (element: HTMLElement | null): void => {
    const root = element && (element.shadowRoot ?? element.attachShadow({ mode: "open" }));
    if (!root) return;
    root.adoptedStyleSheets = [LOOK];
    root.replaceChildren(sanitize(markup, true, client.loadPicture, client.followLink));
  };
  return (
    <div className="output-markup">
      <div ref={fill} />
    </div>
  );
}
