// A task's arguments and result in one line, for the lists that have no columns for them.
import { isPreview, numberIn, textOf } from "./cells.ts";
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
  label: string;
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
    for (const [path, cell] of cells)
      if (!PRINTED.test(path) && !columns.get(path)?.push(cell)) columns.set(path, [cell]);
  const echoes = (path: string): boolean =>
    !isArgument(path) &&
    namesakes.every(({ cells }) => {
      const given = cells.get(path.replace(/^result/, "args"));
      return !cells.has(path) || (given !== undefined && textOf(given) === textOf(cells.get(path) ?? null));
    });
  const side = (ofArguments: boolean): Part[] => {
    const all = [...columns].filter(([path]) => isArgument(path) === ofArguments && !echoes(path));
    const varying = all.filter(([, cells]) => new Set(cells.map(textOf)).size > 1);
    const scalars = (some: typeof all): typeof all => some.filter(([, cells]) => !cells.every(isPreview));
    const chosen = [scalars(varying), varying, scalars(all)].find((some) => some.length > 0) ?? all;
    const labels = labelsOf(chosen.map(([path]) => path));
    return chosen.map(([path, cells]) => ({
      path,
      label: labels.get(path) ?? path,
      digits: significantDigits(cells.flatMap((cell) => numberIn(cell) ?? [])),
    }));
  };
  return [...side(true), ...side(false)];
}

function partText({ label, digits }: Part, cell: FieldCell): string {
  const whole = textOf(cell).slice(0, 1000).replaceAll(/\s+/g, " ");
  const tail = isPreview(cell) ? 0 : MAX_TEXT / 2;
  // Paths and prompts differ at their ends as often as at their starts.
  const cut =
    whole.length > MAX_TEXT
      ? `${whole.slice(0, MAX_TEXT - tail)}…${whole.slice(whole.length - tail)}`
      : whole;
  const text =
    typeof cell === "number" && !Number.isInteger(cell) ? String(Number(cell.toPrecision(digits))) : cut;
  // A formula or a file's name speaks for itself.
  const bare = (typeof cell === "string" && cell !== "") || /^(args|result)($|\[)/.test(label);
  return bare ? text || '""' : `${label}=${text}`;
}
