import { InputError } from "./input-error.ts";

/** A file of the user's as text, without its byte-order mark. A character that its end cuts in two is dropped. */
export function userText(bytes: Uint8Array, name: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: true });
  } catch {
    throw new InputError(`${name} is not UTF-8 text. If it is text in another encoding, save it as UTF-8.`);
  }
}

export function userJson(bytes: Uint8Array, file: string): unknown {
  const text = userText(bytes, file);
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as Error;
    const position = /position (\d+)/.exec(message)?.[1];
    const line = position === undefined ? "" : `:${text.slice(0, Number(position)).split("\n").length}`;
    throw new InputError(
      `${file}${line} is not JSON (${message.replace(/\s+/g, " ")}). JSON has double quotes, no comments and no comma after the last item.`,
    );
  }
}
