// Users' text reaches the page only as code, so that no name can become a link, a tag or a heading.

export function code(text: string): string {
  const line = text.replaceAll(/\p{Cc}/gu, (control) => JSON.stringify(control).slice(1, -1));
  const fence = fenceFor(line, 1);
  const gap = /^[` ]|[` ]$|^$/.test(line) ? " " : "";
  return fence + gap + line + gap + fence;
}

export function codeBlock(text: string, language: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}${language}\n${text.replace(/\n$/, "")}\n${fence}`;
}

export function table(header: string[], rows: string[][]): string {
  // Readers disagree about a backslash before an escaped bar.
  const cell = (text: string): string => text.replaceAll("\\|", "\\ |").replaceAll("|", "\\|");
  const line = (cells: string[]): string => `| ${cells.map(cell).join(" | ")} |`;
  return [header, header.map(() => "---"), ...rows].map(line).join("\n");
}

export function list(items: string[]): string {
  return items.map((item) => `- ${item}`).join("\n");
}

export function utc(at: number): string {
  return `${new Date(at).toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

function fenceFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}
