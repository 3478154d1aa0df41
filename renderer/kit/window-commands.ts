// `kit` holds the parts that know nothing of runs: lists, tabs, dialogs, formats, and this registry of commands. A
// command is there for as long as the component that registered it is shown.
import { useEffect, useLayoutEffect, useRef, type RefObject } from "react";
import { matches, worksWhileTyping } from "./keys.ts";

/** Something that the user can do. One entry gives it its key, its line in the palette and its line in the help. */
export interface WindowCommand {
  group: string;
  title: string;
  /** See `matches`. */
  keys?: string | undefined;
  /** A selector. The keys work only while the focus is in such an element. */
  within?: string | undefined;
  /** A disabled command stays in the help, and still keeps its key from the browser. */
  disabled?: boolean | undefined;
  run: () => void;
}

const registry = new Set<RefObject<WindowCommand[]>>();

/** Registers these for as long as the component is shown. */
export function useWindowCommands(commands: WindowCommand[]): void {
  const entry = useRef(commands);
  useLayoutEffect(() => {
    entry.current = commands;
  });
  useEffect(() => {
    registry.add(entry);
    return () => void registry.delete(entry);
  }, []);
}

function registeredCommands(): WindowCommand[] {
  return [...registry].flatMap((entry) => entry.current);
}

export function runCommandForKey(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.isComposing || document.querySelector("dialog[open]")) return;
  if (event.key === "Escape" && document.querySelector(":popover-open")) return;
  const field = "textarea, select, [contenteditable], input:not([type=checkbox], [type=range])";
  const typing = event.target instanceof Element && event.target.matches(field);
  const bound = registeredCommands().filter(
    ({ keys, within }) =>
      keys !== undefined &&
      matches(keys, event) &&
      (!typing || worksWhileTyping(keys)) &&
      (within === undefined || document.activeElement?.closest(within)),
  );
  if (bound.length > 0) event.preventDefault();
  bound.find(({ disabled }) => !disabled)?.run();
}

/** By group, in the order in which they were registered. */
export function groupedCommands(wanted: (command: WindowCommand) => boolean): [string, WindowCommand[]][] {
  const commands = registeredCommands().filter(wanted);
  const names = new Set(commands.map(({ group }) => group));
  return [...names].map((name) => [name, commands.filter(({ group }) => group === name)]);
}
