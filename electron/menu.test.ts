import { expect, test, vi } from "vitest";
import { contextMenuTemplate, menuTemplate, type Clicked } from "./menu.ts";

const spies = () => ({
  chooseFolder: vi.fn(),
  openFolder: vi.fn(),
  go: vi.fn(),
  openLink: vi.fn(),
  copyText: vi.fn(),
  copyImage: vi.fn(),
});

test("the File menu opens a new folder or a recent one, except over SSH", () => {
  const actions = spies();
  const [choose, recent] = menuTemplate("linux", ["/lab/r&d"], actions)[0].submenu as any[];
  choose.click();
  recent.submenu[0].click();
  expect(actions.chooseFolder).toHaveBeenCalledOnce();
  expect(actions.openFolder).toHaveBeenCalledWith("/lab/r&d");
  expect(menuTemplate("darwin", [], actions)[0].role).toBe("appMenu");
  expect(menuTemplate("linux", null, actions)[0].submenu).toEqual([{ role: "quit" }]);
});

test.each([
  ["linux", "Alt+Left"],
  ["darwin", "Cmd+["],
] as const)("on %s, Back is %s", (platform, keys) => {
  const actions = spies();
  const [back, forward] = menuTemplate(platform, [], actions).find(({ label }) => label === "Go")!
    .submenu as any[];
  back.click();
  forward.click();
  expect([back.accelerator, actions.go.mock.calls]).toEqual([keys, [[-1], [1]]]);
});

test("the context menu fits what was clicked", () => {
  const actions = spies();
  const editFlags = { canCut: false, canCopy: false, canPaste: true };
  const blank = {
    x: 3,
    y: 4,
    linkURL: "",
    hasImageContents: false,
    isEditable: false,
    selectionText: "",
    editFlags,
  };
  const menu = (clicked: Partial<Clicked>): any[] =>
    contextMenuTemplate({ ...blank, ...clicked }, { back: true, forward: false }, actions);
  const offered = (clicked: Partial<Clicked>) =>
    menu(clicked).flatMap(({ label, role, enabled }) => (enabled === false ? [] : (label ?? role)));
  expect(offered({})).toEqual(["Back", "reload"]);
  expect(offered({ linkURL: "file:///a" })).toEqual(["Back", "reload"]);
  expect(offered({ selectionText: "3.61" })).toEqual(["copy"]);
  expect(offered({ isEditable: true })).toEqual(["paste", "selectAll"]);

  const linkURL = "https://example.invalid/";
  for (const item of menu({ linkURL, hasImageContents: true })) item.click();
  expect([actions.openLink, actions.copyText, actions.copyImage].map(({ mock }) => mock.calls)).toEqual([
    [[linkURL]],
    [[linkURL]],
    [[3, 4]],
  ]);
});
