import { encode } from "./encode.ts";
import { unshare } from "./encoded.ts";
import { preview } from "./inspect.ts";

/** An error's message. Anything can be thrown, and an object that has none is shown by what it holds. */
export function messageOf(thrown: unknown): string {
  if (typeof thrown !== "object" || thrown === null) return String(thrown);
  if ("message" in thrown && typeof thrown.message === "string") return thrown.message;
  try {
    return preview(unshare(encode(thrown, { lenient: true })), 500);
  } catch {
    return "An object was thrown that cannot be read.";
  }
}
