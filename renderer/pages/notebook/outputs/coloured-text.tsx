import Anser from "anser";
import type { CSSProperties, ReactNode } from "react";
import { plainText } from "../../../kit/terminal-text.ts";

// oxlint-disable-next-line no-control-regex
const COLOUR_ESCAPE = /(\u001b\[[\d;]*m)/;

/** Text as a terminal would leave it, with its colours. They are made dark or light enough for the theme in outputs.css. */
export function ColouredText({ text }: { text: string }): ReactNode {
  const lines = text.replace(/\n$/, "").split("\n");
  const left = lines.map(
    (line) => line.split("\r").findLast((state) => plainText(state) !== "") ?? line.replaceAll("\r", ""),
  );
  // Anser knows only the escapes that set colours.
  const coloured = left
    .join("\n")
    .split(COLOUR_ESCAPE)
    .map((part, n) => (n % 2 === 1 ? part : plainText(part)));
  return Anser.ansiToJson(coloured.join(""), { remove_empty: true }).map(
    ({ content, fg, bg, decorations }, position) => {
      if (!fg && !bg && decorations.length === 0) return content;
      const style = { "--ink": fg && `rgb(${fg})`, "--wash": bg && `rgb(${bg})` } as CSSProperties;
      const names = [...decorations, ...(fg ? ["ink"] : []), ...(bg ? ["wash"] : [])];
      return (
        <span key={position} className={names.map((name) => `ansi-${name}`).join(" ")} style={style}>
          {content}
        </span>
      );
    },
  );
}
