// One field's value, exactly, in the forms that a cell can hold.
import { tagged, type Encoded } from "../../values/encoded.ts";
import { childrenOf, isContainer, shapeOf } from "../../values/shape.ts";

/** A number that JSON cannot hold as it is: `NaN`, `-Infinity`, `-0`, `1.0` or a long integer. */
export interface Numeral {
  numeral: string;
}

export type Scalar = string | number | boolean | null | Numeral;

/** A file is its name, and an agent or a member of an enum too. Undefined for a list or a record. */
export function scalarOf(node: Encoded): Scalar | undefined {
  if (typeof node !== "object" || node === null) return node;
  const tag = tagged(node);
  const shape = shapeOf(node);
  if (tag?.$ === "custom" ? tag.type === "file" || tag.type === "agent" : isEnum(node)) {
    const name = childrenOf(shape).find(([key]) => key === "name")?.[1];
    if (typeof name === "string") return name;
  }
  if (isContainer(shape)) return undefined;
  if (shape.kind === "nothing") return null;
  if (shape.kind === "boolean") return shape.text === "true";
  if (shape.kind !== "number") return shape.text;
  const numeral = shape.text.replace(/(?<=\d)n$/, "");
  const number = Number(numeral);
  return Number.isFinite(number) && String(number) === numeral ? number : { numeral };
}

/** JSON with every digit, and with `NaN` and `Infinity` bare, as Python's `json` reads them. */
export function exactJson(node: Encoded): string {
  const scalar = scalarOf(node);
  if (scalar !== undefined)
    return typeof scalar === "object" && scalar !== null ? scalar.numeral : JSON.stringify(scalar);
  const shape = shapeOf(node);
  const children = childrenOf(shape);
  if (shape.kind === "list") return `[${children.map(([, child]) => exactJson(child)).join(",")}]`;
  return `{${children.map(([key, child]) => `${JSON.stringify(String(key))}:${exactJson(child)}`).join(",")}}`;
}

function isEnum(node: Encoded): boolean {
  const tag = tagged(node);
  return tag?.$ === "python" && tag.type === "enum";
}
