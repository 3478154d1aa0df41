// Cuts a failing scenario down to one that a person can read.
import { bodyOf, partsOf, walk, type Part } from "./program.ts";
import type { Scenario } from "./scenario.ts";

const OPTIONS = [
  "sample",
  "carries",
  "call",
  "caught",
  "parallel",
  "withoutArguments",
  "asNode",
  "retries",
  "asks",
];
const WRAPPERS = ["block", "each", "repeat", "launch", "subgraph"];

/** Each change to a copy of the scenario that makes it smaller. */
function* reductions({ program, steps }: Scenario): Generator<(copy: Scenario) => unknown> {
  for (const [index, step] of steps.entries()) {
    if (index > 0) yield (copy) => copy.steps.splice(index, 1);
    for (const edit of step.edits.keys()) yield (copy) => copy.steps[index].edits.splice(edit, 1);
    for (const [flag, value] of Object.entries(step))
      if (flag !== "edits" && value !== undefined)
        yield (copy) => Reflect.deleteProperty(copy.steps[index], flag);
  }
  for (const { part } of walk(program.body)) {
    const { name, kind } = part;
    yield (copy) => replace(copy, name, () => []);
    if (WRAPPERS.includes(kind)) yield (copy) => replace(copy, name, bodyOf);
    for (const option of kind === "throw" ? [] : [...OPTIONS, "bug"])
      if (Reflect.get(part, option))
        yield (copy) => replace(copy, name, (old) => [{ ...old, [option]: undefined }]);
  }
}

function replace({ program }: Scenario, name: string, by: (old: Part) => Part[]): void {
  const { part, around } = [...walk(program.body)].find((found) => found.part.name === name)!;
  const siblings: Part[] = around.length > 0 ? bodyOf(around.at(-1)!) : program.body;
  siblings.splice(siblings.indexOf(part), 1, ...by(part));
}

function isValid({ program }: Scenario): boolean {
  const names = partsOf(program.body).map(({ name }) => name);
  return partsOf(program.body).every((part) => {
    if (part.kind === "cycle" || part.kind === "subgraph") return part.body.length > 0;
    return !("agent" in part) || names.includes(part.agent);
  });
}

export async function shrink(
  failing: Scenario,
  stillFails: (smaller: Scenario) => Promise<boolean>,
): Promise<Scenario> {
  let smallest = failing;
  // One reduction can open the way for an earlier one, so it goes round until a whole pass finds none.
  for (let before: Scenario | undefined; before !== smallest;) {
    before = smallest;
    for (let index = 0, reduce; (reduce = [...reductions(smallest)][index]);) {
      const smaller = structuredClone(smallest);
      reduce(smaller);
      if (isValid(smaller) && (await stillFails(smaller))) smallest = smaller;
      else index++;
    }
  }
  return smallest;
}
