// What `@observablehq/plot` is to users' code: Plot itself, with a document to draw in, since Node has none.
import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";
import { Canvas } from "./canvas.ts";
import { standaloneSvg } from "./chart.ts";
import { DISPLAY } from "../document/formats.ts";

export * from "@observablehq/plot";

const { document } = parseHTML("<html></html>");
const createElement = document.createElement.bind(document);
Object.defineProperty(document, "createElement", {
  value: (name: string) => (name === "canvas" ? new Canvas() : createElement(name)),
});

export function plot(options: Plot.PlotOptions = {}): ReturnType<typeof Plot.plot> {
  return displayable(Plot.plot({ document, ...options }), options.title);
}

export function legend(options: Parameters<typeof Plot.legend>[0] = {}): ReturnType<typeof Plot.legend> {
  return displayable(Plot.legend({ document, ...options } as typeof options), undefined);
}

Plot.Mark.prototype.plot = function (this: Plot.Markish, { marks = [], ...options } = {}) {
  return plot({ ...options, marks: [...marks, this] });
};

function displayable<Figure extends Element>(figure: Figure, title: unknown): Figure {
  const text = typeof title === "string" ? `[a chart: ${title}]` : "[a chart]";
  return Object.assign(figure, {
    [DISPLAY]: () => ({ "image/svg+xml": standaloneSvg(figure), "text/plain": text }),
  });
}
