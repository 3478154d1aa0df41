// The desktop shell. It starts a host in Electron's main process and opens one window on it, which shows the
// host's page and nothing else. Its rules are pure functions in policy.ts, so that they can be tested with no
// Electron.
import path from "node:path";
import { app, BrowserWindow, dialog, Menu, screen } from "electron";
import { startHost, type Host } from "../engine/host/host.ts";
import { publish } from "../engine/system/publish.ts";
import { menuTemplate } from "./menu.ts";
import { leavingQuestion, mayNavigate, mayUse, placeWindow, UNSAVED_QUESTION } from "./policy.ts";
import { readShellState, withRecent } from "./shell-state.ts";

app.setName("Flowscope");
const stateFile = path.join(app.getPath("userData"), "shell.json");
let state = readShellState(stateFile);
let host: Host;
let window: BrowserWindow;

function mayLeave(action: "Quit" | "Open Folder"): boolean {
  const question = leavingQuestion(host.runsInProgress(), action, host.jobsInFlight());
  return question === null || dialog.showMessageBoxSync(window, question) === 0;
}

function report(error: unknown): void {
  dialog.showErrorBox("Flowscope", (error as Error).message);
}

/** Rejects, with nothing changed, if the user stays on the page that is open. */
async function showWorkspace(shown: Host): Promise<void> {
  await window.loadURL(shown.url);
  // Going back would lead to a host that has closed.
  window.webContents.navigationHistory.clear();
  host = shown;
  state = withRecent(state, host.workspace);
  const template = menuTemplate(process.platform, state.recent, {
    chooseFolder: () => void chooseFolder().catch(report),
    openFolder: (folder) => void openFolder(folder).catch(report),
  });
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}

async function chooseFolder(): Promise<void> {
  const { filePaths } = await dialog.showOpenDialog(window, { properties: ["openDirectory"] });
  if (filePaths[0]) await openFolder(filePaths[0]);
}

async function openFolder(folder: string): Promise<void> {
  if (folder === host.workspace || !mayLeave("Open Folder")) return;
  // The new host first, so that a folder that has gone costs nothing.
  const [previous, next] = [host, await startHost(folder)];
  try {
    await showWorkspace(next);
  } catch (error) {
    if ((error as { code?: string }).code !== "ERR_ABORTED") report(error);
  }
  await (host === next ? previous : next).close();
}

function createWindow(): void {
  const screens = screen.getAllDisplays().map((display) => display.workArea);
  window = new BrowserWindow({
    ...placeWindow(state.bounds, screens),
    minWidth: 960,
    minHeight: 600,
    webPreferences: { sandbox: true, contextIsolation: true, nodeIntegration: false },
  });
  if (state.maximized) window.maximize();
  const { webContents } = window;
  webContents.setWindowOpenHandler(() => ({ action: "deny" }));
  webContents.session.setPermissionRequestHandler((_contents, permission, answer) =>
    answer(mayUse(permission)),
  );
  webContents.on("will-navigate", (event) => {
    if (!mayNavigate(host.url, event.url)) event.preventDefault();
  });
  webContents.on("will-prevent-unload", (event) => {
    // Here, preventing the default is what lets the page go.
    if (dialog.showMessageBoxSync(window, UNSAVED_QUESTION) === 0) event.preventDefault();
  });
  window.on("close", (event) => {
    if (!mayLeave("Quit")) return event.preventDefault();
    const place = { bounds: window.getNormalBounds(), maximized: window.isMaximized() };
    publish(stateFile, JSON.stringify({ ...state, ...place }));
  });
}

async function start(): Promise<void> {
  const option = (name: string): string => app.commandLine.getSwitchValue(name);
  host = await startHost(option("workspace") || (state.recent[0] ?? process.cwd()), Number(option("port")));
  app.on("will-quit", (event) => {
    event.preventDefault();
    void host.close().finally(() => app.exit(0));
  });
  createWindow();
  await showWorkspace(host);
}

app.on("window-all-closed", () => app.quit());
// Not awaited: Electron is not ready until this module has been evaluated.
app
  .whenReady()
  .then(start)
  .catch((error: unknown) => {
    report(error);
    app.exit(1);
  });
