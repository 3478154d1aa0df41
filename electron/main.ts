// The desktop shell. It starts a host in Electron's main process and opens one window on it, which shows the
// host's page and nothing else. Its rules are pure functions in policy.ts and menu.ts, so that they can be tested
// with no Electron. `flowscope open` starts it: see engine/host/desktop.ts.
import path from "node:path";
import { app, BrowserWindow, clipboard, dialog, Menu, screen, shell } from "electron";
import { startHost, type Host } from "../engine/host/host.ts";
import { publish } from "../engine/system/publish.ts";
import { contextMenuTemplate, menuTemplate, type MenuActions } from "./menu.ts";
import {
  leavingQuestion,
  mayNavigate,
  mayOpenOutside,
  mayUse,
  placeWindow,
  UNSAVED_QUESTION,
} from "./policy.ts";
import { readShellState, withRecent } from "./shell-state.ts";

// Taken out, since it holds the token and a browser that a link starts would inherit it.
const servedUrl = process.env.FLOWSCOPE_WINDOW_URL;
delete process.env.FLOWSCOPE_WINDOW_URL;

app.setName("Flowscope");
const stateFile = path.join(app.getPath("userData"), "shell.json");
let state = readShellState(stateFile);
/** None where the host is on another machine. */
let host: Host | undefined;
let window: BrowserWindow;
let ending: Promise<void> | undefined;

const actions: MenuActions = {
  chooseFolder: () => void chooseFolder().catch(report),
  openFolder: (folder) => void openFolder(folder).catch(report),
  go(offset) {
    const history = window.webContents.navigationHistory;
    if (history.canGoToOffset(offset)) history.goToOffset(offset);
  },
  openLink: (url) => void (mayOpenOutside(url) && shell.openExternal(url).catch(report)),
  copyText: (text) => void clipboard.writeText(text),
  copyImage: (x, y) => window.webContents.copyImageAt(x, y),
};

function mayLeave(action: "Quit" | "Open Folder"): boolean {
  const question = host && leavingQuestion(host.runsInProgress(), action, host.jobsInFlight());
  return !question || dialog.showMessageBoxSync(window, question) === 0;
}

function report(error: unknown): void {
  dialog.showErrorBox("Flowscope", (error as Error).message);
}

/** Rejects, with nothing changed, if the user stays on the page that is open. */
async function show(url: string, shown?: Host): Promise<void> {
  await window.loadURL(url);
  // Going back would lead to a host that has closed.
  window.webContents.navigationHistory.clear();
  host = shown;
  if (host) state = withRecent(state, host.workspace);
  Menu.setApplicationMenu(
    Menu.buildFromTemplate(menuTemplate(process.platform, host ? state.recent : null, actions)),
  );
}

async function chooseFolder(): Promise<void> {
  const { filePaths } = await dialog.showOpenDialog(window, { properties: ["openDirectory"] });
  if (filePaths[0]) await openFolder(filePaths[0]);
}

async function openFolder(folder: string): Promise<void> {
  if (folder === host?.workspace || !mayLeave("Open Folder")) return;
  // The new host first, so that a folder that has gone costs nothing.
  const [previous, next] = [host, await startHost(folder)];
  try {
    await show(next.url, next);
  } catch (error) {
    if ((error as { code?: string }).code !== "ERR_ABORTED") report(error);
  }
  await (host === next ? previous : next)?.close();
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
  webContents.setWindowOpenHandler(({ url }) => {
    actions.openLink(url);
    return { action: "deny" };
  });
  webContents.session.setPermissionRequestHandler((_contents, permission, answer) =>
    answer(mayUse(permission)),
  );
  webContents.on("will-navigate", (event) => {
    if (!mayNavigate(host?.url ?? servedUrl ?? "", event.url)) event.preventDefault();
  });
  webContents.on("will-prevent-unload", (event) => {
    // Here, preventing the default is what lets the page go.
    if (dialog.showMessageBoxSync(window, UNSAVED_QUESTION) === 0) event.preventDefault();
  });
  webContents.on("context-menu", (_event, clicked) => {
    const { navigationHistory } = webContents;
    const history = { back: navigationHistory.canGoBack(), forward: navigationHistory.canGoForward() };
    Menu.buildFromTemplate(contextMenuTemplate(clicked, history, actions)).popup({ window });
  });
  // A mouse's side buttons.
  window.on("app-command", (_event, command) => {
    if (command === "browser-backward") actions.go(-1);
    if (command === "browser-forward") actions.go(1);
  });
  window.on("close", (event) => {
    if (mayLeave("Quit")) rememberWindow();
    else event.preventDefault();
  });
}

function rememberWindow(): void {
  const place = { bounds: window.getNormalBounds(), maximized: window.isMaximized() };
  publish(stateFile, JSON.stringify({ ...state, ...place }));
}

/** `app.exit` closes the window with none of its questions. */
function end(): void {
  ending ??= Promise.resolve(host?.close()).finally(() => app.exit(0));
}

function quitWithStdin(): void {
  // The process that read it may be the one that has gone.
  process.stderr.on("error", () => {});
  process.stdin.resume().on("end", () => {
    end();
    if (!window.isDestroyed()) rememberWindow();
  });
}

async function start(): Promise<void> {
  const { commandLine } = app;
  if (commandLine.hasSwitch("start-and-quit")) return app.exit(0);
  const option = (name: string): string => commandLine.getSwitchValue(name);
  if (servedUrl === undefined)
    host = await startHost(option("workspace") || (state.recent[0] ?? process.cwd()), Number(option("port")));
  app.on("will-quit", (event) => {
    event.preventDefault();
    end();
  });
  createWindow();
  // On Windows, Electron puts a stream that has ended in the place of stdin.
  if (commandLine.hasSwitch("quit-with-stdin") && process.platform !== "win32") quitWithStdin();
  await show(host?.url ?? servedUrl ?? "", host);
}

app.on("window-all-closed", () => app.quit());
// Not awaited: Electron is not ready until this module has been evaluated.
app
  .whenReady()
  .then(start)
  .catch((error: unknown) => {
    if (ending) return;
    report(error);
    app.exit(1);
  });
