// A plot with its caption and its downloads, for the metrics and the run table. Its caller draws it with
// Observable Plot. Axes and scales are pure functions beside this file.
import "./plots.css";
import { useEffect, useRef, type ReactNode } from "react";
import type { Cell } from "../../../engine/host/protocol.ts";
import { useSize, type Size } from "../../kit/use-size.ts";
import { PlotButtons } from "../saving/plot-buttons.tsx";
import { svgText } from "../saving/svg-text.ts";

const SAVED: Size = { width: 640, height: 400 };

interface Props {
  /** Of its files. */
  name: string;
  /** What it shows, for those who cannot see it. */
  description: string;
  /** It is drawn again when this changes. A `saved` plot has no caption around it, so it names its axes. */
  draw: (size: Size, saved: boolean) => Element;
  rows: () => Cell[][] | Promise<Cell[][]>;
  /** The caption. */
  children: ReactNode;
}

export function PlotFigure({ name, description, draw, rows, children }: Props): ReactNode {
  const container = useRef<HTMLDivElement>(null);
  const size = useSize(container);
  useEffect(() => {
    if (size.width > 0) container.current?.replaceChildren(forPage(draw(size, false)));
  }, [draw, size]);
  const plot = async (): Promise<string> => {
    // In the page for a moment, to take its colours from there.
    const drawn = forPage(draw(SAVED, true));
    container.current?.append(drawn);
    const text = svgText(drawn as SVGSVGElement);
    drawn.remove();
    return text;
  };
  return (
    <figure className="metric">
      <figcaption>
        {children}
        <PlotButtons {...{ name, plot, rows }} />
      </figcaption>
      <div ref={container} role="img" aria-label={description} />
    </figure>
  );
}

function forPage(plot: Element): Element {
  // plots.css stands in for Plot's own style sheet.
  plot.querySelector("style")?.remove();
  plot.setAttribute("aria-hidden", "true");
  return plot;
}
