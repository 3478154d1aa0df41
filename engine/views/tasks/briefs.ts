// A task's arguments and result in one line, for the lists that have no columns for them.
import { isPreview, textOf } from "./cells.ts";
import { isArgument, labelsOf, PRINTED } from "./columns.ts";
import { significantDigits } from "./notation.ts";
import type { FieldCell } from "./protocol.ts";

const MAX_PARTS = 4;
const MAX_TEXT = 40;

interface Described {
  name: string;
  cells: Map<string, FieldCell>;
}

interface Part {
  path: string;
  /** Null where it has no name. */
  label: string | null;
  digits: number;
}

/** Each says what sets it apart from the others of its name. */
export function briefsOf(tasks: Described[]): string[] {
  const partsByName = new Map<string, Part[]>();
  return tasks.map(({ name, cells }) => {
    const parts = partsByName.get(name) ?? partsOf(tasks.filter((task) => task.name === name));
    partsByName.set(name, parts);
    const side = (ofArguments: boolean): string =>
      parts
        .filter(({ path }) => isArgument(path) === ofArguments && cells.has(path))
        .slice(0, MAX_PARTS)
        .map((part) => partText(part, cells.get(part.path) as FieldCell))
        .join(", ");
    const [args, result] = [side(true), side(false)];
    return result === "" ? args : `${args} → ${result}`.trim();
  });
}

function partsOf(namesakes: Described[]): Part[] {
  const columns = new Map<string, FieldCell[]>();
  for (const { cells } of namesakes)
    for (const [path, cell] of cells) if (!columns.get(path)?.push(cell)) columns.set(path, [cell]);
  const echoes = (path: string): boolean =>
    !isArgument(path) &&
    namesakes.every(({ cells }) => {
      const given = cells.get(path.replace(/^result/, "args"));
      return !cells.has(path) || (given !== undefined && textOf(given) === textOf(cells.get(path) ?? null));
    });
  const side = (ofArguments: boolean): Part[] => {
    const all = [...columns].filter(
      ([path]) => isArgument(path) === ofArguments && !PRINTED.test(path) && !echoes(path),
    );
    const varying = all.filter(([, cells]) =>
      cells.some((cell) => textOf(cell) !== textOf(cells[0] ?? null)),
    );
    const scalars = (some: typeof all): typeof all => some.filter(([, cells]) => !cells.every(isPreview));
    const chosen = [scalars(varying), varying, scalars(all)].find((some) => some.length > 0) ?? all;
    const labels = labelsOf(chosen.map(([path]) => path));
    return chosen.map(([path, cells]) => ({
      path,
      label: /^(args|result)($|\[\d+\]$)/.test(path) ? null : (labels.get(path) ?? path),
      digits: significantDigits(cells.filter((cell) => typeof cell === "number")),
    }));
  };
  return [...side(true), ...side(false)];
}

function partText({ label, digits }: Part, cell: FieldCell): string {
  const text =
    typeof cell === "number"
      ? String(Number.isInteger(cell) ? cell : Number(cell.toPrecision(digits)))
      : shortText(cell);
  // A formula or a file's name speaks for itself.
  return label === null || (typeof cell === "string" && cell !== "") ? text : `${label}=${text}`;
}

function shortText(cell: FieldCell): string {
  const whole = textOf(cell) || '""';
  if (whole.length <= MAX_TEXT) return whole;
  // Paths and prompts differ at their ends as often as at their starts.
  const tail = isPreview(cell) ? 0 : MAX_TEXT / 2;
  return `${whole.slice(0, MAX_TEXT - tail)}…${whole.slice(whole.length - tail)}`;
}
