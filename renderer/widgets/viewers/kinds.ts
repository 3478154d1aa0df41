// Which viewer shows a file, by its name alone. Lists of files import this, so it imports no viewer.

const MB = 2 ** 20;

/** A viewer parses the whole file on the page's thread, which is what limits its size. */
const VIEWERS = {
  image: { label: "Image", maxBytes: 32 * MB },
};

export type ViewerKind = keyof typeof VIEWERS;

/** The first that matches the name, in lower case and without its folders. */
const NAMES: [RegExp, ViewerKind][] = [[/\.(png|jpe?g|gif|webp|svg)$/, "image"]];

export function kindOf(name: string): ViewerKind | null {
  const base = name.replace(/^.*[\\/]/s, "").toLowerCase();
  return NAMES.find(([pattern]) => pattern.test(base))?.[1] ?? null;
}

/** Null for a file that is shown as plain text. */
export function viewerFor(name: string): { label: string; maxBytes: number } | null {
  const kind = kindOf(name);
  return kind && VIEWERS[kind];
}
