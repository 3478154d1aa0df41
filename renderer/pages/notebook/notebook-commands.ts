import { useRef, type KeyboardEvent } from "react";
import { matches } from "../../kit/keys.ts";
import { useWindowCommands, type WindowCommand } from "../../kit/window-commands.ts";
import type { CellActions } from "./model/cell-actions.ts";

type Entry = [title: string, keys: string | undefined, run: () => void];

/** Between the two presses of such as `D D`. */
const DOUBLE_PRESS_MS = 1000;

/**
 * Offers the notebook's commands under Jupyter's keys. It gives the handler for the keys that must not work
 * all over the window: those that buttons need too, and those that are pressed twice.
 */
export function useNotebookCommands(
  actions: CellActions,
  askRestart: (then: "stop" | "run all") => void,
): (event: KeyboardEvent) => void {
  const { client } = actions;
  const all = (): string[] => actions.state.order;
  const runAround = (pick: (position: number) => string[]) => (): void => {
    if (actions.selected) actions.run(pick(actions.position()));
  };
  const running: Entry[] = [
    ["Run the cell and move on", "Shift+Enter", () => actions.runSelected("advance")],
    ["Run the cell", "Mod+Enter", () => actions.runSelected("stay")],
    ["Run the cell and add one", "Alt+Enter", () => actions.runSelected("insert")],
    ["Run all cells", undefined, () => actions.run(all())],
    ["Run the cells above", undefined, runAround((at) => all().slice(0, at))],
    ["Run the cell and those below", undefined, runAround((at) => all().slice(at))],
    ["Interrupt the kernel", "I I", () => client.act({ t: "interrupt" })],
    ["Restart the kernel", "0 0", () => askRestart("stop")],
    ["Restart the kernel and run all cells", undefined, () => askRestart("run all")],
    ["Clear all outputs", undefined, () => client.act({ t: "clear", ids: all() })],
    ["Save now", "Mod+S", () => client.act({ t: "save" })],
  ];
  const arranging: Entry[] = [
    ["Edit the cell", "↵", () => actions.focus(actions.selected?.id, "keep")],
    ["Leave the editor", "Esc", () => actions.focus(actions.selected?.id)],
    ["Select the cell above", "K", () => actions.step(-1)],
    ["Select the cell below", "J", () => actions.step(1)],
    ["Add a cell above", "A", () => actions.insert(Math.max(0, actions.position()), "code", undefined)],
    ["Add a cell below", "B", () => actions.insert(actions.position() + 1, "code", undefined)],
    ["Make the cell Markdown", "M", () => actions.retype("markdown")],
    ["Make the cell code", "Y", () => actions.retype("code")],
    ["Move the cell up", "Mod+Shift+↑", () => actions.move(-1)],
    ["Move the cell down", "Mod+Shift+↓", () => actions.move(1)],
    ["Split the cell at the cursor", "Mod+Shift+Minus", () => actions.split()],
    ["Merge the cell with the next", "Shift+M", () => actions.mergeWithNext()],
    ["Cut the cell", "X", () => actions.cut()],
    ["Copy the cell", "C", () => actions.copy()],
    ["Paste a cell below", "V", () => actions.paste()],
    ["Delete the cell", "D D", () => actions.remove()],
    ["Undo a change of cells", "Z", () => actions.revert("undo")],
    ["Redo a change of cells", "Shift+Z", () => actions.revert("redo")],
  ];
  // Only on a cell as a whole. Wherever an editor's lost caret lands, what is typed next must not be taken for commands.
  const under =
    (group: string) =>
    ([title, keys, run]: Entry): WindowCommand => ({
      group,
      title,
      keys,
      run,
      within: keys === "Mod+S" ? undefined : ".cell:focus",
    });
  useWindowCommands([...running.map(under("Notebook")), ...arranging.map(under("Cells"))]);

  const previous = useRef({ key: "", at: 0 });
  return (event) => {
    const { key, code, timeStamp, nativeEvent } = event;
    const target = event.target as HTMLElement;
    if (nativeEvent.isComposing || target.closest("dialog, input")) return;
    const twice =
      previous.current.key === key && timeStamp - previous.current.at < DOUBLE_PRESS_MS && !event.repeat;
    const onCell = target.matches(".cell");
    previous.current = { key: twice || !onCell ? "" : key, at: timeStamp };
    const pressed = (keys: string): boolean => matches(keys, event);
    const completing = target.hasAttribute("aria-activedescendant");
    const named = [
      ...["Shift+Enter", "Mod+Enter", "Alt+Enter"].filter(pressed),
      code === "Minus" && pressed(`Mod+${key}`) && event.shiftKey && "Mod+Shift+Minus",
      !onCell && !completing && pressed("Escape") && "Esc",
      onCell && pressed("Enter") && "↵",
      onCell && pressed("ArrowUp") && "K",
      onCell && pressed("ArrowDown") && "J",
      onCell && pressed("Mod+Shift+ArrowUp") && "Mod+Shift+↑",
      onCell && pressed("Mod+Shift+ArrowDown") && "Mod+Shift+↓",
      onCell && twice && pressed(key) && `${key} ${key}`.toUpperCase(),
    ];
    const found = [...running, ...arranging].find(([, keys]) => keys !== undefined && named.includes(keys));
    if (!found) return;
    event.preventDefault();
    event.stopPropagation();
    found[2]();
  };
}
