import { memo, type ReactNode } from "react";
import type { MimeBundle } from "../../../../engine/host/protocol.ts";
import { Markdown as SafeMarkdown } from "../../../widgets/markdown/markdown.tsx";
import { imageUrl } from "../../../widgets/markdown/sanitize.ts";
import { useActions } from "../model/cell-actions.ts";
import { highlighted } from "../editor/highlight.ts";

interface Props {
  text: string;
  attachments?: Record<string, MimeBundle> | undefined;
}

/** With the notebook's pictures, and its editor's colours for code. */
export const Markdown = memo(function Markdown({ text, attachments = {} }: Props): ReactNode {
  const { client } = useActions();
  const urls = Object.entries(attachments).flatMap(([name, bundle]): [string, string][] => {
    const [type, content] = Object.entries(bundle)[0] ?? [];
    return type ? [[name, imageUrl(type, String(content))]] : [];
  });
  return (
    <SafeMarkdown
      text={text}
      attachments={Object.fromEntries(urls)}
      loadPicture={client.loadPicture}
      followLink={client.followLink}
      decorate={highlightCode}
    />
  );
});

function highlightCode(fragment: DocumentFragment): void {
  for (const code of fragment.querySelectorAll("code:is(.language-ts, .language-typescript, .language-js)"))
    code.replaceChildren(highlighted(code.textContent));
}
