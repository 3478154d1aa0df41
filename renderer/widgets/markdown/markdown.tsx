import "./prose.css";
import "katex/dist/katex.min.css";
import katex from "katex";
import { memo, type ReactNode } from "react";
import { markdownHtml } from "./markdown-html.ts";
import { sanitize } from "./sanitize.ts";

interface Props {
  text: string;
  /** For a message: HTML in it is text, and each line stays a line. */
  chat?: boolean;
  /** By name, the addresses of the pictures that the text names as `attachment:NAME`. */
  attachments?: Record<string, string>;
  /** Gives an address for a picture that is named by its path. */
  loadPicture?: (source: string) => Promise<string>;
  /** Follows a link to a heading or a file. Without it those are plain text. */
  followLink?: (address: string) => void;
  /** Hears of the safe fragment before it is shown. */
  decorate?: (fragment: DocumentFragment) => void;
}

const noPicture = (): Promise<string> => Promise.reject(new Error("a picture is not loaded here"));

/** The text may be a stranger's or a model's. It runs nothing, and fetches nothing from the web. */
export const Markdown = memo(function Markdown(props: Props): ReactNode {
  const { text, chat = false, attachments = {}, loadPicture = noPicture, followLink, decorate } = props;
  const fill = (element: HTMLElement | null): void => {
    if (!element) return;
    const html = markdownHtml(text, chat).replace(/src="attachment:([^"]*)"/g, (whole, name: string) => {
      const url = Object.entries(attachments).find(([key]) => key === name || encodeURI(key) === name)?.[1];
      return url ? `src="${url}"` : whole;
    });
    const fragment = sanitize(html, false, loadPicture, followLink);
    for (const maths of fragment.querySelectorAll<HTMLElement>(".maths")) {
      katex.render(maths.textContent, maths, {
        displayMode: maths.classList.contains("maths-block"),
        throwOnError: false,
        strict: false,
        maxSize: 50,
      });
    }
    decorate?.(fragment);
    element.replaceChildren(fragment);
  };
  return <div className="prose" ref={fill} />;
});
