// The manual's pages, with their samples, links and headings.
import fs from "node:fs";
import path from "node:path";
import MarkdownIt from "markdown-it";
import { ROOT } from "./workspace.ts";

export const inDocs = fs
  .readdirSync(path.join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

export function readPage(page: string) {
  const tokens = new MarkdownIt().parse(fs.readFileSync(path.join(ROOT, page), "utf8"), {});
  const fences = tokens.filter(({ type }) => type === "fence");
  const samples = (language: string) => fences.filter(({ info }) => info === language);
  const inline = tokens.flatMap(({ children }) => children ?? []);
  const links = inline.flatMap((token) => token.attrGet("href") ?? token.attrGet("src") ?? []);
  const codeSpans = inline.filter(({ type }) => type === "code_inline").map(({ content }) => content);
  // As GitHub spells them.
  const anchors = tokens
    .filter((_, index) => tokens[index - 1]?.type === "heading_open")
    .map(({ content }) =>
      content
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  return { page, fences, samples, links, codeSpans, anchors };
}

export const pages = ["README.md", "CONTRIBUTING.md", ...inDocs].map(readPage);
