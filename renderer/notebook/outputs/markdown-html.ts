import MarkdownIt from "markdown-it";

/** `$5 and $6` is money: maths neither starts before a space, nor ends after one or before a digit. */
const MATHS =
  /\$\$([^]+?)\$\$|(\\begin\{([a-z*]+)\}[^]*?\\end\{\3\})|\$(?!\s)((?:\\.|[^\\$])+?)(?<!\s)\$(?!\d)/y;

const markdown = new MarkdownIt({ html: true, linkify: true });
markdown.linkify.set({ fuzzyLink: false });
markdown.inline.ruler.before("escape", "maths", (state, silent) => {
  MATHS.lastIndex = state.pos;
  const found = MATHS.exec(state.src);
  if (!found || MATHS.lastIndex > state.posMax) return false;
  state.pos = MATHS.lastIndex;
  if (silent) return true;
  const [, block, environment, , inline] = found;
  const tex = markdown.utils.escapeHtml(block ?? environment ?? inline ?? "");
  state.push("html_inline", "", 0).content =
    `<span class="maths${inline ? "" : " maths-block"}">${tex}</span>`;
  return true;
});

/** Not yet safe to show. Maths is left as TeX, in elements of the class `maths`. */
export function markdownHtml(text: string): string {
  return markdown.render(text);
}
