import DOMPurify from "dompurify";

/** Besides scripts: what could ask for input, load something, or rise above the page. */
const FORBID_TAGS = [
  "form",
  "input",
  "button",
  "select",
  "textarea",
  "dialog",
  "audio",
  "video",
  "source",
  "track",
  "area",
  "template",
];
const FORBID_ATTR = ["popover", "popovertarget", "srcset", "background", "autofocus", "tabindex"];

/** Markup from a notebook or a model, which may be a stranger's. Style sheets may stay only if it goes into a shadow root. */
export function sanitize(
  markup: string,
  styleSheets: boolean,
  loadPicture: (path: string) => Promise<string>,
  followLink?: (address: string) => void,
): DocumentFragment {
  const fragment =
    DOMPurify.sanitize(markup, {
      RETURN_DOM_FRAGMENT: true,
      FORCE_BODY: true,
      ALLOW_DATA_ATTR: false,
      SANITIZE_NAMED_PROPS: !styleSheets,
      FORBID_TAGS: styleSheets ? FORBID_TAGS : [...FORBID_TAGS, "style"],
      FORBID_ATTR,
    }) ?? new DocumentFragment();
  for (const link of fragment.querySelectorAll("a")) {
    link.removeAttribute("xlink:href");
    const address = link.getAttribute("href") ?? "";
    if (/^(https?:\/\/|mailto:)/i.test(address)) {
      link.setAttribute("target", "_blank");
      link.setAttribute("rel", "noopener noreferrer");
    } else if (!followLink || /^([a-z][\w+.-]*:|\/\/|#?$)/i.test(address)) link.removeAttribute("href");
    else {
      // The browser would take the address for one of the app's own.
      link.setAttribute("href", "#");
      link.setAttribute("title", address);
      link.addEventListener("auxclick", (event) => event.preventDefault());
      link.addEventListener("click", (event) => (event.preventDefault(), followLink(address)));
    }
  }
  for (const image of fragment.querySelectorAll("img:not([src^='data:'])")) {
    const source = image.getAttribute("src") ?? "";
    const explain = (why: string): void =>
      image.replaceWith(`[${image.getAttribute("alt") || source}: ${why}]`);
    image.removeAttribute("src");
    if (/^([a-z]+:|\/\/)/i.test(source)) explain("a picture from the web is not fetched");
    else
      loadPicture(source).then(
        (url) => image.setAttribute("src", url),
        (error: Error) => explain(error.message),
      );
  }
  return fragment;
}

export function imageUrl(type: string, content: string): string {
  return type === "image/svg+xml"
    ? `data:${type},${encodeURIComponent(content)}`
    : `data:${type};base64,${content.replace(/\s/g, "")}`;
}
