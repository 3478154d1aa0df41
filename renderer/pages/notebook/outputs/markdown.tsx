import "./prose.css";
import "katex/dist/katex.min.css";
import katex from "katex";
import { memo, type ReactNode } from "react";
import type { MimeBundle } from "../../../../engine/host/protocol.ts";
import { useActions } from "../model/cell-actions.ts";
import { highlighted } from "../editor/highlight.ts";
import { markdownHtml } from "./markdown-html.ts";
import { imageUrl, sanitize } from "./sanitize.ts";

interface Props {
  text: string;
  attachments?: Record<string, MimeBundle> | undefined;
}

export const Markdown = memo(function Markdown({ text, attachments = {} }: Props): ReactNode {
  const { client } = useActions();
  const fill = (element: HTMLElement | null): void => {
    if (!element) return;
    const html = markdownHtml(text).replace(/src="attachment:([^"]*)"/g, (whole, name: string) => {
      const bundle = Object.entries(attachments).find(
        ([key]) => key === name || encodeURI(key) === name,
      )?.[1];
      const [type, content] = Object.entries(bundle ?? {})[0] ?? [];
      return type ? `src="${imageUrl(type, String(content))}"` : whole;
    });
    const fragment = sanitize(html, false, client.loadPicture);
    for (const maths of fragment.querySelectorAll<HTMLElement>(".maths")) {
      const displayMode = maths.classList.contains("maths-block");
      katex.render(maths.textContent, maths, {
        displayMode,
        throwOnError: false,
        strict: false,
        maxSize: 50,
      });
    }
    for (const code of fragment.querySelectorAll("code:is(.language-ts, .language-typescript, .language-js)"))
      code.replaceChildren(highlighted(code.textContent));
    element.replaceChildren(fragment);
  };
  return <div className="prose" ref={fill} />;
});
