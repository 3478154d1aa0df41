import type { Cell } from "../../../engine/host/protocol.ts";
import { heightOf } from "./layout.ts";
import { paint, type Scene } from "./paint.ts";
import { svgPen } from "./pens.ts";

/** The time in view, with all lanes, and without what the pointer and the selection add. */
export function timelineSvg(scene: Scene): string {
  const height = heightOf(scene.rows);
  const pen = svgPen(scene.width, height);
  paint(pen, { ...scene, height, scrolled: 0, selection: null, hovered: null, range: null });
  return pen.finish();
}

/** The bars in view, as they are drawn. */
export function timelineRows({ rows, view }: Scene): Cell[][] {
  const lines: Cell[][] = [
    ["backend", "track", "lane", "id", "name", "state", "start_ms", "end_ms", "critical"],
  ];
  let backend: string | null = null;
  for (const row of rows) {
    if (row.type === "heading") backend = row.label;
    if (row.type !== "lane") continue;
    for (const { lane, id, name, look, start, end, critical = false, density } of row.bars) {
      if (start > view[1] || (end ?? Infinity) < view[0]) continue;
      lines.push([backend, row.kind, lane + 1, density ? "several" : id, name, look, start, end, critical]);
    }
  }
  return lines;
}
