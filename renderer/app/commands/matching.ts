import { formatCount } from "../../kit/format.ts";
import type { WindowCommand } from "../../kit/window-commands.ts";

/** A workspace may have thousands of runs. All are searched, and this many are drawn. */
const MAX_PER_GROUP = 50;

/** The commands that have every word, in their title or their group. A group that only its name brought comes last. */
export function matching(
  groups: [string, WindowCommand[]][],
  search: string,
): { group: string; heading: string; commands: WindowCommand[] }[] {
  const words = search.toLowerCase().split(/\s+/);
  const hasWords = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const rank = (commands: WindowCommand[]): number => (commands.some(({ title }) => hasWords(title)) ? 0 : 1);
  return groups
    .toSorted(([, a], [, b]) => rank(a) - rank(b))
    .flatMap(([group, all]) => {
      const found = all.filter(({ title }) => hasWords(`${title} ${group}`));
      const cut = found.length > MAX_PER_GROUP;
      const heading = cut ? `${group}: the first ${MAX_PER_GROUP} of ${formatCount(found.length)}` : group;
      return found.length > 0 ? { group, heading, commands: found.slice(0, MAX_PER_GROUP) } : [];
    });
}
