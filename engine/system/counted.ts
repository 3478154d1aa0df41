/** "1 run", "1,200 runs". */
export function counted(count: number, noun?: string): string {
  return count.toLocaleString("en") + (noun === undefined ? "" : ` ${noun}${count === 1 ? "" : "s"}`);
}
