import { escapeMarkup } from "./table.ts";

const TEXT_STYLES: Record<string, { size: number; weight: number }> = {
  H2: { size: 14, weight: 600 },
  H3: { size: 12, weight: 400 },
  FIGCAPTION: { size: 11, weight: 400 },
};
/** With no browser, text cannot be measured. */
const LETTER_WIDTH = 6.2;
const LINE = 22;

/** Plot's title and legends are HTML around the chart. This makes one picture of them, which GitHub can show. */
export function standaloneSvg(figure: Element): string {
  const parts = figure.tagName === "FIGURE" ? [...figure.children] : [figure];
  const widths = parts.map((part) => Number(part.getAttribute("width")));
  const width = Math.max(...widths) || 640;
  const drawn: string[] = [];
  let y = 0;
  const place = (x: number, markup: string): number =>
    drawn.push(`<g transform="translate(${x},${y})">${markup}</g>`);
  for (const part of parts) {
    const style = TEXT_STYLES[part.tagName];
    if (style) {
      place(0, label(part, `y="16" font-size="${style.size}" font-weight="${style.weight}"`));
      y += LINE;
    } else if (part.tagName.toLowerCase() === "svg") {
      place(0, part.outerHTML);
      y += Number(part.getAttribute("height"));
    } else {
      let x = 0;
      for (const swatch of part.querySelectorAll('[class$="-swatch"]')) {
        const room = 34 + LETTER_WIDTH * swatch.textContent.length;
        if (x > 0 && x + room > width) [x, y] = [0, y + LINE];
        const mark = `<g transform="translate(0,4)">${swatch.querySelector("svg")?.outerHTML ?? ""}</g>`;
        place(x, mark + label(swatch, 'x="20" y="15" font-size="11"'));
        x += room;
      }
      y += LINE;
    }
  }
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" class="flowscope-chart" width="${width}" height="${y}" viewBox="0 0 ${width} ${y}" font-family="system-ui, sans-serif" style="background:white;color:black">`,
    ...drawn,
    "</svg>",
  ]
    .join("\n")
    .replaceAll("&nbsp;", "&#160;");
}

function label(element: Element, attributes: string): string {
  return `<text fill="currentColor" ${attributes}>${escapeMarkup(element.textContent)}</text>`;
}
