export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The folder around a file, unless the file is a whole value, stream or attempt's folder. */
export function folderOf(path: string): string | null {
  return /^(files\/[^/]+\/.+|tasks\/.+)\/[^/]+$/s.exec(path)?.[1] ?? null;
}

export function formatSize(bytes: number): string {
  const power = [4, 3, 2, 1].find((exponent) => bytes >= 0.9995 * 1000 ** exponent);
  if (power === undefined) return `${bytes} B`;
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${"kMGT"[power - 1]}B`;
}
