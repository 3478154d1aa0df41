// Where a notebook's own links lead: to a heading, to another notebook, or to a source file.
import { dirname, join } from "pathe";
import { host } from "../../../connection/connection.ts";
import { openSource } from "../../../model/open-file.ts";
import { openPage } from "../../../model/view-store.ts";

/** `address` is as a page would have it, from the folder of the notebook `from`. */
export async function followLink(from: string, address: string): Promise<void> {
  const [place = "", fragment = ""] = address.split("#").map(decoded);
  const file =
    place === "" ? from : join(place.startsWith("/") ? "." : dirname(from), place.replace(/\?.*/, ""));
  const isNotebook = file === from || /\.ipynb$/i.test(file) || (await host.notebookFiles()).includes(file);
  if (isNotebook) openPage("notebook", fragment === "" ? { file } : { file, heading: fragment });
  else openSource(file, Number(/^L(\d+)/.exec(fragment)?.[1] ?? 1));
}

/** Jupyter and GitHub make different names of one heading, which agree in their letters and digits. */
export function findAnchor(within: Element, name: string): Element | undefined {
  const bare = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  // The sanitiser puts this before the names that a page gives its own elements.
  const own = CSS.escape(`user-content-${name}`);
  return (
    within.querySelector(`.prose :is([id=${own}], [name=${own}])`) ??
    [...within.querySelectorAll(".prose :is(h1, h2, h3, h4, h5, h6)")].find(
      ({ textContent }) => bare(textContent) === bare(name),
    )
  );
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    // A percent sign that stands for itself.
    return text;
  }
}
