type Box = [x: number, y: number, width: number, height: number];

export interface TextStyle {
  colour: string;
  bold?: boolean;
  align?: "start" | "end";
  /** Longer text is cut short. */
  room?: number;
}

/** What the timeline is drawn with: on the screen, or into a file. */
export interface Pen {
  fill(box: Box, colour: string, opacity?: number): void;
  outline(box: Box, colour: string, width: number): void;
  /** `y` is the middle of the line. */
  text(text: string, x: number, y: number, style: TextStyle): void;
}

const FONT = "Inter, system-ui, sans-serif";
const SIZE = 10.5;
/** Measuring each label would cost more than drawing it. This errs on the wide side. */
export const CHARACTER_WIDTH = 6.1;

export function canvasPen(context: CanvasRenderingContext2D): Pen {
  let [paint, font] = ["", ""];
  const setFill = (colour: string, opacity = 1): void => {
    if (paint !== colour) context.fillStyle = colour;
    paint = colour;
    context.globalAlpha = opacity;
  };
  context.textBaseline = "middle";
  return {
    fill(box, colour, opacity) {
      setFill(colour, opacity);
      context.fillRect(...box);
    },
    outline(box, colour, width) {
      Object.assign(context, { strokeStyle: colour, lineWidth: width, globalAlpha: 1 });
      context.strokeRect(...inset(box, width));
    },
    text(text, x, y, { colour, bold, align = "start", room }) {
      const wanted = `${bold ? 600 : 400} ${SIZE}px ${FONT}`;
      if (font !== wanted) context.font = wanted;
      font = wanted;
      setFill(colour);
      context.textAlign = align;
      context.fillText(fitted(text, room), x, y + 0.5, room && room - 4);
    },
  };
}

export function svgPen(width: number, height: number): Pen & { finish(): string } {
  const element = (name: string, attributes: Record<string, string | number>): Element => {
    const made = document.createElementNS("http://www.w3.org/2000/svg", name);
    for (const [key, value] of Object.entries(attributes))
      made.setAttribute(key, typeof value === "number" ? String(Math.round(value * 100) / 100) : value);
    return made;
  };
  const viewBox = `0 0 ${width} ${height}`;
  const svg = element("svg", { width, height, viewBox, "font-family": FONT, "font-size": SIZE });
  const rect = ([x, y, width, height]: Box, paint: Record<string, string | number>): void =>
    svg.append(element("rect", { x, y, width, height, ...paint }));
  return {
    fill: (box, fill, opacity = 1) => rect(box, { fill, ...(opacity < 1 && { opacity }) }),
    outline: (box, stroke, width) => rect(inset(box, width), { fill: "none", stroke, "stroke-width": width }),
    text(text, x, y, { colour, bold, align = "start", room }) {
      const look = { fill: colour, "text-anchor": align, "font-weight": bold ? 600 : 400 };
      svg.appendChild(element("text", { x, y: y + SIZE * 0.36, ...look })).textContent = fitted(text, room);
    },
    finish: () => new XMLSerializer().serializeToString(svg),
  };
}

function inset([x, y, width, height]: Box, line: number): Box {
  return [x + line / 2, y + line / 2, Math.max(0.1, width - line), Math.max(0.1, height - line)];
}

/** XML has no way to hold most control characters. */
function fitted(text: string, room = Infinity): string {
  const most = Math.floor(room / CHARACTER_WIDTH);
  const cut = text.length <= most ? text : `${text.slice(0, Math.max(0, most - 1))}…`;
  return cut.replace(/[\p{Cc}\p{Cs}]/gu, " ");
}
