import type {
  Cause,
  TimelineBar,
  TimelinePicture,
  TimelineSelection,
} from "../../../engine/host/protocol.ts";
import { formatCount } from "../../kit/format.ts";
import { CAUSES } from "./causes.ts";
import type { Colours } from "./colours.ts";
import { AXIS, describeLoad, GUTTER, loadOver, MARGIN, type LaneRow, type TimelineRow } from "./layout.ts";
import { CHARACTER_WIDTH, type Pen } from "./pens.ts";
import { ticks, type Interval } from "../../model/time-scale.ts";

const TICK_SPACING = 80;
const MIN_LABEL_WIDTH = 44;
/** For the count of the names that a legend has no room for. */
const MORE_WIDTH = 24;
const SIGNS: Partial<Record<TimelineBar["look"], string>> = { failed: "× ", cancelled: "∅ ", running: "› " };

export interface Scene {
  picture: TimelinePicture;
  rows: TimelineRow[];
  view: Interval;
  width: number;
  height: number;
  scrolled: number;
  /** Where the bars that go on end. */
  now: number;
  live: boolean;
  range: Interval | null;
  selection: TimelineSelection | null;
  hovered: string | null;
  markPath: boolean;
  colours: Colours;
}

export function paint(pen: Pen, scene: Scene): void {
  const { picture, rows, view, width, height, scrolled, now, range, colours } = scene;
  const x = xScale(scene);
  const shade = ([from, to]: Interval, colour: string, opacity: number): void => {
    if (x(to) > x(from)) pen.fill([x(from), AXIS, x(to) - x(from), height], colour, opacity);
  };
  const marks = ticks(view, (width - GUTTER) / TICK_SPACING);

  pen.fill([0, 0, width, height], colours.surface);
  shade([now, view[1]], colours.panel, 1);
  for (const [at] of marks) pen.fill([Math.round(x(at)), AXIS, 1, height], colours.line, 0.7);
  for (const [start, end] of picture.halts) shade([start, end ?? now], colours.paused, 0.18);
  const inSight = rows.filter(
    (row) => row.top + row.height - scrolled >= AXIS && row.top - scrolled <= height,
  );
  for (const row of inSight) {
    if (row.type === "heading") continue;
    const top = row.top - scrolled;
    const middle = top + (row.type === "lane" ? 8 : row.height / 2);
    if (row.label) pen.text(row.label, 12, middle, { colour: colours.muted, room: GUTTER - 12 });
    if (row.type === "lane") paintLane(pen, scene, row, top);
    else paintLoad(pen, scene, row, top);
  }
  if (scene.live && now < view[1]) pen.fill([x(now), AXIS, 1, height], colours.active);
  if (range) {
    shade([view[0], range[0]], colours.surface, 0.6);
    shade([range[1], view[1]], colours.surface, 0.6);
    for (const at of range)
      if (at >= view[0] && at <= view[1]) pen.fill([x(at), 0, 1, height], colours.active);
  }
  // After the shading, which would fade their text.
  for (const row of inSight) if (row.type === "heading") paintHeading(pen, scene, row, row.top - scrolled);

  pen.fill([0, 0, width, AXIS], colours.surface);
  if (range) pen.fill([x(range[0]), 0, x(range[1]) - x(range[0]), AXIS], colours.active, 0.15);
  pen.fill([0, AXIS - 1, width, 1], colours.line);
  for (const [at, label] of marks) {
    pen.fill([Math.round(x(at)), 6, 1, AXIS - 6], colours["line-strong"]);
    if (x(at) + 4 + label.length * CHARACTER_WIDTH < width)
      pen.text(label, x(at) + 4, 11, { colour: colours.muted });
  }
}

/** From a time to a position, held inside the plot. */
function xScale({ view: [from, to], width }: Pick<Scene, "view" | "width">): (at: number) => number {
  const room = width - GUTTER - MARGIN;
  return (at) => GUTTER + room * Math.max(0, Math.min(1, (at - from) / (to - from)));
}

function paintHeading(
  pen: Pen,
  scene: Scene,
  row: Extract<TimelineRow, { type: "heading" }>,
  top: number,
): void {
  const { picture, view, width, colours } = scene;
  const middle = top + 10;
  pen.fill([0, top, width, row.height - 3], colours.panel);
  pen.fill([0, top, width, 1], colours.line);
  const left = Math.max(GUTTER, 20 + Math.min(30, row.label.length) * CHARACTER_WIDTH * 1.1);
  pen.text(row.label, 12, middle, { colour: colours.text, bold: true, room: left - 16 });
  const load = describeLoad(row.backend, picture, view);
  pen.text(load, left, middle, { colour: colours.muted, room: width - left });

  const entryWidth = (name: string): number => 18 + name.length * CHARACTER_WIDTH * 0.92;
  const taken = left + load.length * CHARACTER_WIDTH * 0.92;
  let right = width - MARGIN;
  const widthOf = (names: string[]): number => names.reduce((sum, name) => sum + entryWidth(name), 0);
  if (taken + widthOf(row.names) > right) {
    if (taken + MORE_WIDTH > right) return;
    right -= MORE_WIDTH;
  }
  const names: string[] = [];
  for (const name of row.names) if (taken + widthOf([...names, name]) <= right) names.push(name);
  const more = row.names.length - names.length;
  if (more > 0 && names.length > 0)
    pen.text(`+${more}`, width - MARGIN, middle, { colour: colours.muted, align: "end" });
  for (const name of names.toReversed()) {
    right -= entryWidth(name);
    pen.fill([right + 7, middle - 4, 8, 8], colours.ofName(name));
    pen.text(name, right + 18, middle, { colour: colours.muted });
  }
}

function labelOf({ id, name, look }: TimelineBar, kind: LaneRow["kind"]): string {
  if (kind === "path") return look === "running" ? name : CAUSES[look as Cause];
  // Uids count from 1, and cycles from 0.
  if (kind === "cycle") return `cycle ${Number(id.split(".")[1]) - 1}`;
  return `${SIGNS[look] ?? ""}${name}`;
}

function paintLane(pen: Pen, scene: Scene, { bars, kind, height, number }: LaneRow, top: number): void {
  const { view, now, colours, selection, hovered } = scene;
  const x = xScale(scene);
  for (const bar of bars) {
    const end = Math.min(bar.end ?? now, now);
    if (end < view[0] || bar.start > view[1] || bar.start > now) continue;
    const left = x(bar.start);
    const length = x(end) - left;
    // The gap keeps neighbours apart.
    const width = Math.max(
      1,
      bar.density === undefined && kind !== "path" && length > 3 ? length - 1 : length,
    );
    const thin = thickness(kind, bar.look, height);
    const box: [number, number, number, number] = [left, top + (height - thin) / 2, width, thin];
    const opacity = bar.density === undefined ? 1 : 0.3 + 0.7 * bar.density;
    pen.fill(box, colourOf(bar, kind, colours), bar.look === "running" && kind !== "path" ? 0.6 : opacity);
    if (thin > 4 && width >= MIN_LABEL_WIDTH && bar.density === undefined)
      pen.text(labelOf(bar, kind), left + 4, top + height / 2, { colour: colours.text, room: width - 1 });
    if (bar.look === "failed")
      pen.fill([left + width - Math.min(width, 2), box[1], Math.min(width, 2), thin], colours.bad);
    if (bar.look === "cancelled") pen.outline(box, colours["line-strong"], 1);
    if (bar.density !== undefined || kind === "path") continue;
    const onPath =
      bar.critical && scene.markPath && (kind === "slots" || kind === "agent" || kind === "span");
    if (onPath) pen.fill([left, top + height - 3, width, 2], colours.text);
    if (bar.id === hovered) pen.outline([left - 1, box[1] - 1, width + 2, thin + 2], colours.active, 1);
  }
  for (const { lane, start, end, look } of selection?.bars ?? []) {
    const until = Math.min(end ?? now, now);
    if (lane !== number || until < view[0] || start > Math.min(view[1], now)) continue;
    const thin = thickness(kind, look, height);
    const width = Math.max(2, x(until) - x(start));
    pen.outline(
      [x(start) - 1, top + (height - thin) / 2 - 1, width + 2, thin + 2],
      colours.active,
      thin > 4 ? 2 : 1,
    );
  }
}

function thickness(kind: LaneRow["kind"], look: TimelineBar["look"], height: number): number {
  return kind === "waiting" ? 4 : look === "resident" ? 2 : height - 2;
}

function colourOf({ look, name }: TimelineBar, kind: LaneRow["kind"], colours: Colours): string {
  if (kind === "path" || kind === "waiting") return colours[look as Cause];
  if (look === "failed") return colours["bad-bar"];
  if (look === "cancelled") return colours.panel;
  if (look === "resident") return colours["line-strong"];
  if (kind === "slots" || kind === "agent") return colours.ofName(name);
  return kind === "span" ? colours.span : colours.frame;
}

function paintLoad(
  pen: Pen,
  scene: Scene,
  row: Extract<TimelineRow, { type: "busy" | "queued" }>,
  top: number,
): void {
  const { picture, view, width, colours } = scene;
  const columns = row.type === "busy" ? row.backend.busy : row.backend.queued;
  const peak = Math.ceil(loadOver(columns, picture, view).peak - 0.01);
  const most = (row.type === "busy" && row.backend.slots) || Math.max(0, peak);
  const [floor, room] = [top + row.height - 1, row.height - 5];
  const x = xScale(scene);
  const step = (picture.to - picture.from) / columns.length;
  const level = (column: number): number =>
    Math.round(2 * room * Math.min(1, (columns[column] ?? 0) / (most || 1))) / 2;
  pen.fill([GUTTER, floor, width - GUTTER - MARGIN, 1], colours.line);
  for (let first = 0, last = 1; first < columns.length; first = last++) {
    while (last < columns.length && level(last) === level(first)) last++;
    const [left, right] = [
      Math.round(x(picture.from + first * step)),
      Math.round(x(picture.from + last * step)),
    ];
    const colour = row.type === "busy" ? colours.running : colours.waiting;
    if (right > left && level(first) > 0)
      pen.fill([left, floor - level(first), right - left, level(first)], colour);
  }
  const figure = most < 10_000 ? formatCount(most) : `${Math.round(most / 1000)}k`;
  pen.text(figure, GUTTER - 4, top + 8, { colour: colours.muted, align: "end" });
}
