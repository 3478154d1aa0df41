// Which columns the task table shows in the room that it has, and how wide each is.
import type { FieldColumn, TaskColumn } from "../../../engine/host/protocol.ts";

const GAP = 8;
/** The row's padding, and the scrollbar. */
const MARGIN = 32;
const CHARACTER = 8;
const MAX_CHARACTERS = 24;
const MAX_UNASKED = 8;
/** So many fields take their room before the lesser facts do. */
const MIN_UNASKED = 3;
const WIDTHS = { uid: 82, state: 72, node: 90, backend: 56, cycle: 40, waited: 48, ran: 50, attempts: 58 };

export type Fact = Exclude<TaskColumn, "uid" | "name" | "state" | "submitted">;

const FACTS: Fact[] = ["node", "backend", "cycle", "waited", "ran", "attempts"];
const BY_NEED: Fact[] = ["ran", "attempts", "cycle", "backend", "waited", "node"];

export interface TableLayout {
  fields: FieldColumn[];
  facts: Fact[];
  /** Those that the run has. */
  allFacts: Fact[];
  /** For `grid-template-columns`: uid, name, state, the fields, a column that takes the slack, and the facts. */
  template: string;
  /** The least that a row takes. In less it scrolls sideways. */
  width: number;
}

interface Wishes {
  room: number;
  graphed: boolean;
  /** Characters of the longest name. */
  nameLength: number;
  /** The paths and facts that the user has chosen, or null. */
  chosen: string[] | null;
  sort: string | null;
}

export function tableLayout(
  all: FieldColumn[],
  { room, graphed, nameLength, chosen, sort }: Wishes,
): TableLayout {
  const name = CHARACTER * Math.min(Math.max(nameLength, 6), MAX_CHARACTERS);
  const shown = new Set<FieldColumn | Fact>();
  let width = MARGIN + WIDTHS.uid + name + WIDTHS.state + 3 * GAP;
  const add = (column: FieldColumn | Fact, anyway = false): void => {
    const needed = GAP + (typeof column === "string" ? WIDTHS[column] : widthOf(column));
    if (shown.has(column) || (!anyway && width + needed > room)) return;
    shown.add(column);
    width += needed;
  };
  const facts = BY_NEED.filter((fact) => graphed || (fact !== "node" && fact !== "cycle"));
  const ranked = all.filter(({ rank }) => rank !== null).sort((a, b) => (a.rank ?? 0) - (b.rank ?? 0));
  if (chosen) {
    for (const field of all) if (chosen.includes(field.path)) add(field, true);
    for (const fact of facts) if (chosen.includes(fact)) add(fact, true);
  } else {
    const wanted = ranked.slice(0, MAX_UNASKED);
    for (const column of [...wanted.slice(0, 2), "ran" as const]) add(column, true);
    for (const column of [...wanted.slice(0, MIN_UNASKED), ...facts.slice(0, 3), ...wanted, ...facts])
      add(column);
  }
  // Last, so that sorting by a column that is shown moves none.
  const sorted = all.find(({ path }) => path === sort) ?? facts.find((fact) => fact === sort);
  if (sorted) add(sorted, true);
  const layout = {
    fields: all.filter((field) => shown.has(field)),
    facts: FACTS.filter((fact) => shown.has(fact)),
  };
  const px = (pixels: number): string => `${pixels}px`;
  const tracks = [
    px(WIDTHS.uid),
    layout.fields.length > 0 ? px(name) : `minmax(${px(name)}, 3fr)`,
    px(WIDTHS.state),
    ...layout.fields.map((field) => {
      const whole = Math.max(widthOf(field), CHARACTER * Math.min(field.width, 80));
      return field.kind === "number" ? px(widthOf(field)) : `minmax(${px(widthOf(field))}, ${px(whole)})`;
    }),
    "minmax(0, 1fr)",
    ...layout.facts.map((fact) => px(WIDTHS[fact])),
  ];
  return {
    ...layout,
    allFacts: FACTS.filter((fact) => facts.includes(fact)),
    template: tracks.join(" "),
    width,
  };
}

/** A label is in smaller letters, and has an arrow after it when it sorts. A number is never cut. */
function widthOf({ label, width, kind }: FieldColumn): number {
  const characters = Math.min(width, kind === "number" ? 2 * MAX_CHARACTERS : MAX_CHARACTERS);
  return Math.max(CHARACTER * characters + 4, Math.ceil(6.5 * Math.min(label.length, MAX_CHARACTERS)) + 20);
}
