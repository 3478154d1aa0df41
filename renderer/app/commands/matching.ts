import { formatCount } from "../../kit/format.ts";
import type { WindowCommand } from "../../kit/window-commands.ts";

/** A workspace may have thousands of runs. All are searched, and this many are drawn. */
const MAX_PER_GROUP = 50;

/** The commands that have every word, in their title or their group. */
export function matching(
  groups: [string, WindowCommand[]][],
  search: string,
): { group: string; heading: string; commands: WindowCommand[] }[] {
  const words = search.toLowerCase().split(/\s+/);
  return groups.flatMap(([group, all]) => {
    const found = all.filter(({ title }) =>
      words.every((word) => `${title} ${group}`.toLowerCase().includes(word)),
    );
    const cut = found.length > MAX_PER_GROUP;
    const heading = cut ? `${group}: the first ${MAX_PER_GROUP} of ${formatCount(found.length)}` : group;
    return found.length > 0 ? { group, heading, commands: found.slice(0, MAX_PER_GROUP) } : [];
  });
}
