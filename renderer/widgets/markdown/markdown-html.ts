import MarkdownIt from "markdown-it";

/** `$5 and $6` is money: maths neither starts before a space, nor ends after one or before a digit. */
const MATHS =
  /\$\$([^]+?)\$\$|(\\begin\{([a-z*]+)\}[^]*?\\end\{\3\})|\$(?!\s)((?:\\.|[^\\$`])+?)(?<!\s)\$(?!\d)/y;

const markdown = new MarkdownIt({ html: true, linkify: true });
markdown.linkify.set({ fuzzyLink: false });
markdown.inline.ruler.before("escape", "maths", (state, silent) => {
  MATHS.lastIndex = state.pos;
  const found = MATHS.exec(state.src);
  if (!found || MATHS.lastIndex > state.posMax) return false;
  state.pos = MATHS.lastIndex;
  if (silent) return true;
  const [, block, environment, , inline] = found;
  state.push("html_inline", "", 0).content = mathsHtml(block ?? environment ?? inline ?? "", !inline);
  return true;
});

// Before Markdown's blocks, since a line of TeX may start as a list or a heading does.
markdown.block.ruler.before(
  "fence",
  "maths",
  (state, first, end, silent) => {
    const lineAt = (line: number): string => state.getLines(line, line + 1, state.blkIndent, false).trim();
    if (!/^\$\$[^$]*$/.test(lineAt(first))) return false;
    let last = first + 1;
    while (last < end && !lineAt(last).includes("$$")) last++;
    if (last === end || !/^[^$]*\$\$$/.test(lineAt(last))) return false;
    if (silent) return true;
    const tex = state
      .getLines(first, last + 1, state.blkIndent, false)
      .trim()
      .slice(2, -2);
    state.push("html_block", "", 0).content = `<p>${mathsHtml(tex, true)}</p>\n`;
    state.line = last + 1;
    return true;
  },
  { alt: ["paragraph"] },
);

function mathsHtml(tex: string, block: boolean): string {
  return `<span class="maths${block ? " maths-block" : ""}">${markdown.utils.escapeHtml(tex)}</span>`;
}

/** Not yet safe to show. Maths is left as TeX, in elements of the class `maths`. */
export function markdownHtml(text: string, chat = false): string {
  return markdown.set({ html: !chat, breaks: chat }).render(text);
}
