// oxlint-disable-next-line no-control-regex
const ESCAPES = /\u001b(\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b]*(\u0007|\u001b\\))/g;

/** With every line, also those that a terminal would have written over. */
export function plainText(text: string): string {
  return text.replace(ESCAPES, "").replace(/\r\n?/g, "\n");
}

/** As a terminal would leave it, less the colours: a progress bar that rewrites its line shows its last state. */
export function terminalText(text: string): string {
  const lines = text.replace(ESCAPES, "").replace(/\n$/, "").split("\n");
  return lines.map((line) => line.split("\r").findLast(Boolean) ?? "").join("\n");
}
