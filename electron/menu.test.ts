import { expect, test, vi } from "vitest";
import { menuTemplate } from "./menu.ts";

test("the File menu opens a new folder or a recent one", () => {
  const actions = { chooseFolder: vi.fn(), openFolder: vi.fn() };
  const [choose, recent] = menuTemplate("linux", ["/lab/r&d"], actions)[0].submenu as any[];
  choose.click();
  recent.submenu[0].click();
  expect(actions.chooseFolder).toHaveBeenCalledOnce();
  expect(actions.openFolder).toHaveBeenCalledWith("/lab/r&d");
  expect(menuTemplate("darwin", [], actions)[0].role).toBe("appMenu");
});
