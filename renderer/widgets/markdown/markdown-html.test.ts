import { expect, test } from "vitest";
import { markdownHtml } from "./markdown-html.ts";

test("maths is kept from Markdown's own signs, and money and code are not maths", () => {
  expect(markdownHtml("$a_1 * b_2 < c$ for $5 and $6, `$x$`, \\$y\\$")).toBe(
    '<p><span class="maths">a_1 * b_2 &lt; c</span> for $5 and $6, <code>$x$</code>, $y$</p>\n',
  );
});

test("a block of maths may have lines that look like a list, a heading or a gap", () => {
  expect(markdownHtml("text\n$$\na\n=\n- b\n\n+ c\n$$\nafter")).toBe(
    '<p>text</p>\n<p><span class="maths maths-block">\na\n=\n- b\n\n+ c\n</span></p>\n<p>after</p>\n',
  );
});
