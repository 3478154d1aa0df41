import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { shellQuote } from "../system/shell-quote.ts";
import { describeExit } from "../backends/os/process-group.ts";
import { detectPython, ORIGINS, resolvePython } from "../backends/python/interpreter.ts";
import type { PythonChoice } from "../flow/python.ts";
import { readEnvFile } from "../loading/env-file.ts";
import { packageRoot } from "../system/installation.ts";
import { MAX_RICH_BYTES } from "./document/output-log.ts";
import { completionsOf, cursorOf, explanationOf } from "./jupyter/answers.ts";
import type { JupyterMessage, JupyterRequest } from "./jupyter/messages.ts";
import { JupyterSession } from "./jupyter/session.ts";
import { KernelProcess, lostKernel, type Kernel, type KernelListener } from "./kernel-process.ts";
import type { KernelCommand } from "./kernel/messages.ts";
import type { CodeCompletion, CodeExplanation } from "./language/answers.ts";

/** A socket's path holds about 100 bytes, and a cluster's TMPDIR can be longer. */
const MAX_TMPDIR_BYTES = 60;
const MAX_ANSWER_MS = 10_000;

export interface PythonOptions {
  /** As `--python` named it. */
  python?: string | undefined;
  /** Nobody is there to answer `input()`. */
  unattended?: boolean;
}

/** The user's own ipykernel. It listens only on sockets in a folder that no other user may enter. */
export class PythonKernel implements Kernel {
  readonly exited: Promise<string>;
  private readonly bridge: KernelProcess<JupyterRequest, JupyterMessage>;
  private readonly session: JupyterSession;
  private readonly questions = new Map<string | null, (reply: object) => void>();
  private missing = false;
  private ending: string | undefined;

  constructor(workspace: string, notebook: string, listener: KernelListener, options: PythonOptions) {
    const choice = choosePython(workspace, options.python);
    const env = environmentOf(workspace, notebook);
    const temporary = Buffer.byteLength(os.tmpdir()) > MAX_TMPDIR_BYTES ? "/tmp" : os.tmpdir();
    const scratch = fs.mkdtempSync(path.join(temporary, "flowscope-kernel-"));
    const launcher = path.join(packageRoot, "python", "launch.py");
    this.session = new JupyterSession(
      (request) => this.bridge.send(request),
      (event, bytes = 0) => listener.event(event, bytes),
      !options.unattended,
    );
    const args = [launcher, scratch, workspace, String(MAX_RICH_BYTES), "notebook"];
    this.bridge = new KernelProcess(
      { command: choice.command, args, env, notebook, scratch },
      {
        event: (message, bytes) => this.receive(message, bytes),
        printed: (name, text) => listener.printed(name, text),
      },
    );
    this.exited = this.bridge.exited.then((how) => {
      for (const answer of this.questions.values()) answer({});
      const ending = this.ending ?? how;
      return this.session.ready ? lostKernel(ending) : whyNoKernel(choice, this.missing, ending);
    });
  }

  send(command: KernelCommand): void {
    if (command.t === "run") return this.session.run(command);
    if (command.t === "input") return this.session.input(command.text);
    this.session.interrupt();
    if (command.t !== "quit") return;
    if (!this.session.ready) return this.bridge.killGroup();
    // Not a kill, which would lose what the cells' open files have buffered.
    this.bridge.send({
      channel: "control",
      type: "shutdown_request",
      id: "quit",
      content: { restart: false },
    });
  }

  /** The runs that cells have started have left the group, and go on. */
  async kill(): Promise<void> {
    this.bridge.killGroup();
    await this.exited;
  }

  async completions(code: string, position: number): Promise<CodeCompletion[]> {
    return completionsOf(code, position, await this.ask("complete_request", cursorOf(code, position)));
  }

  async explain(code: string, position: number): Promise<CodeExplanation | null> {
    const reply = await this.ask("inspect_request", { ...cursorOf(code, position), detail_level: 0 });
    return explanationOf(reply, position);
  }

  /** A busy kernel is not asked, since it would answer only after its cell. */
  private async ask(type: string, content: object): Promise<object> {
    if (!this.session.idle) return {};
    const id = crypto.randomUUID();
    return new Promise<object>((resolve) => {
      this.questions.set(id, resolve);
      setTimeout(resolve, MAX_ANSWER_MS, {}).unref();
      this.bridge.send({ channel: "shell", type, id, content });
    }).finally(() => this.questions.delete(id));
  }

  private receive(message: JupyterMessage, bytes: number): void {
    const { type, content, parent } = message;
    if (type === "no_ipykernel") this.missing = true;
    else if (type === "exit") this.ending = describeExit(content.code ?? null, content.signal ?? null);
    else if (type === "complete_reply" || type === "inspect_reply") this.questions.get(parent)?.(content);
    else this.session.receive(message, bytes);
  }
}

function choosePython(workspace: string, flag: string | undefined): PythonChoice {
  const named = flag ?? process.env.FLOWSCOPE_PYTHON;
  if (!named) return detectPython(workspace);
  return { command: resolvePython(named), from: flag === undefined ? "variable" : "flag" };
}

function environmentOf(workspace: string, notebook: string): NodeJS.ProcessEnv {
  const [outer, inner] = [workspace, path.dirname(notebook)].map((folder) =>
    readEnvFile(path.join(folder, ".env")),
  );
  const files = Object.entries({ ...outer, ...inner }).filter(([name]) => !process.env[name]);
  return {
    ...process.env,
    ...Object.fromEntries(files),
    // The runs that cells start then use the kernel's interpreter.
    FLOWSCOPE_PYTHON: undefined,
    FLOWSCOPE_NODE: process.execPath,
    // Or ipykernel's debugger greets each notebook with a warning.
    PYDEVD_DISABLE_FILE_VALIDATION: "1",
  };
}

function whyNoKernel({ command, from }: PythonChoice, missing: boolean, ending: string): string {
  const python = `${command}, ${ORIGINS[from]}`;
  if (missing)
    return `Python cells need ipykernel, and ${python}, has none. Install it: ${shellQuote(command)} -m pip install ipykernel`;
  const cause = ending.includes("ENOENT") ? "there is no such file" : `it ${ending}`;
  return `The interpreter ${python}, cannot run Python cells: ${cause}. Name a Python 3.10 or later ${from === "flag" ? "with --python" : "in FLOWSCOPE_PYTHON"}.`;
}
