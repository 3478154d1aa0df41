import { tagged, type Encoded, type Tagged } from "./encoded.ts";
import { isContainer, shapeOf, type Shape } from "./shape.ts";

const WORDS: Record<string, string> = {
  null: "None",
  undefined: "None",
  true: "True",
  false: "False",
  NaN: "nan",
  Infinity: "inf",
  "-Infinity": "-inf",
  "-0": "-0.0",
};

/** One line of about `room` characters, as Python prints the value. It takes an unshared tree. */
export function pythonPreview(node: Encoded, room = 120): string {
  const tag = tagged(node);
  const shape = shapeOf(node);
  const limit = Math.max(room, 16);
  const text = shape.text.length > limit ? `${shape.text.slice(0, limit)}…` : shape.text;
  if (shape.kind === "string") return quoted(text);
  if (shape.kind === "other" || shape.kind === "date") return text.replaceAll(/\s*\n\s*/g, " ");
  if (!isContainer(shape)) return WORDS[shape.text] ?? shape.text.replace(/n$/, "");
  if (tag?.$ === "binary" && /^bytes|^bytearray/.test(tag.type)) return bytesText(tag.bytes, limit);
  if (tag?.$ === "error") return `${tag.name}(${pythonPreview(tag.message, room)})`;
  const [open, close, field] = formOf(tag, shape);
  const parts: string[] = [];
  let left = room - open.length - close.length;
  while (parts.length < shape.size && left > 0) {
    const [key, child] = shape.child(parts.length);
    const part = field(String(key), child, left);
    parts.push(part);
    left -= part.length + 2;
  }
  return open + [...parts, ...(parts.length < shape.size ? ["…"] : [])].join(", ") + close;
}

type Field = (key: string, child: Encoded, room: number) => string;

const item: Field = (_key, child, room) => pythonPreview(child, room);
const attribute: Field = (key, child, room) => `${key}=${pythonPreview(child, room - key.length)}`;
const entry: Field = (key, child, room) => `${quoted(key)}: ${pythonPreview(child, room - key.length)}`;
const pair: Field = (_key, child, room) =>
  (child as Encoded[]).map((part) => pythonPreview(part, room / 2)).join(": ");

function formOf(tag: Tagged | undefined, { kind, text, size }: Shape): [open: string, close: string, Field] {
  const type = tag?.$ === "python" ? tag.type : tag?.$;
  if (type === "tuple") return ["(", size === 1 ? ",)" : ")", item];
  if (type === "set") return size === 0 ? ["set(", ")", item] : ["{", "}", item];
  if (type === "frozenset") return ["frozenset({", "})", item];
  if (type === "map") return ["{", "}", kind === "list" ? pair : entry];
  if (type === "dict") return [`${text}({`, "})", kind === "list" ? pair : entry];
  if (kind === "list") return [text ? `${text} [` : "[", "]", item];
  return text ? [`${text}(`, ")", attribute] : ["{", "}", entry];
}

function quoted(text: string): string {
  const json = JSON.stringify(text);
  if (text.includes("'") && !text.includes('"')) return json;
  return `'${json.slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}

function bytesText(bytes: Uint8Array, limit: number): string {
  const shown = Array.from(bytes.subarray(0, limit), (byte) => {
    const letter = String.fromCharCode(byte);
    return /[ -~]/.test(letter)
      ? letter.replace(/['\\]/, "\\$&")
      : `\\x${byte.toString(16).padStart(2, "0")}`;
  });
  return `b'${shown.join("")}${bytes.length > limit ? "…" : ""}'`;
}
