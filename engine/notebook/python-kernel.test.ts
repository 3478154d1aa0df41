import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { describeWithPython, testPython } from "../../test/python/interpreter.ts";
import { isRunning, until } from "../../test/workspace.ts";
import { openWorkspace, type Window } from "./fixtures/open-notebook.ts";

const RUNS = "application/vnd.flowscope.runs+json";
const CAMPAIGN = `import { campaign, task } from "flowscope";
const scale = task({ name: "scale" }, (x: number) => x * 2);
export default campaign({ name: "scaled", run: async () => [await scale(1), await scale(2)] });`;

describeWithPython("Python cells", () => {
  const { open, folder, host, read } = openWorkspace(
    { "sub/.env": "NOTEBOOK_TEST=from-env", "launch.py": "TEN = 10", "campaign.ts": CAMPAIGN },
    afterAll,
  );
  let book: Window;
  const value = async (source: string) => {
    const result = await book.run(source);
    return result.error ?? result.value;
  };
  const begin = async (source: string) => {
    const id = await book.add(source);
    await book.act({ t: "run", ids: [id] });
    return id;
  };
  const texts = (id: string) => book.cell(id).outputs.map(({ text, data }) => text ?? data["text/plain"]);

  afterAll(() => void vi.unstubAllEnvs());
  beforeAll(async () => {
    vi.stubEnv("FLOWSCOPE_PYTHON", testPython);
    book = await open(host.createNotebook("sub/book", "python"));
  });

  test("an interrupt while the kernel starts runs nothing", async () => {
    const id = await book.add("ran = True");
    await book.act({ t: "run", ids: [id] }, { t: "interrupt" });
    await book.idle();
    expect(book.result(id).outputs).toMatchObject([{ ename: "KeyboardInterrupt" }]);
    expect(await value("'ran' in dir()")).toBe("False");
  });

  test("run in the chosen interpreter and the notebook's folder, with magics, await and the workspace's files", async () => {
    const { printed, value } = await book.run(`import asyncio, os, subprocess, sys, launch
%env GREETING=hej
!echo $GREETING
await asyncio.sleep(0)
sys.executable, os.path.basename(os.getcwd()), os.environ["NOTEBOOK_TEST"], launch.TEN`);
    expect(printed).toMatch(/hej\r?\nhej/);
    expect(value.replace(/\s+/g, " ")).toBe(`('${testPython}', 'sub', 'from-env', 10)`);
    expect((await book.run("len?")).outputs[0].data["text/plain"]).toMatch("Return the number of items");
    const { id } = await book.run(`import multiprocessing
subprocess.run(["echo", "program"], stdout=sys.stdout)
fork = multiprocessing.get_context("fork").Process(target=lambda: print("fork", flush=True))
fork.start(); fork.join()`);
    await book.until(() => ["program", "fork"].every((word) => book.result(id).printed.includes(word)));
  });

  test("a failure has its traceback and drops the queue, also when IPython only prints it", async () => {
    for (const [source, name] of [
      ["def f():\n    1 / 0\nf()", "ZeroDivisionError"],
      ["%absent", "UsageError"],
      ["def (", "SyntaxError"],
    ]) {
      const ids = [await book.add(source), await book.add("'queued'")];
      await book.act({ t: "run", ids });
      await book.idle();
      const errors = book.cell(ids[0]).outputs.filter(({ output_type }) => output_type === "error");
      expect([errors.map(({ ename }) => ename), book.cell(ids[1]).count]).toEqual([[name], null]);
    }
    await book.run("");
    const { id, error } = await book.run("raise ValueError");
    expect(error).toMatch(new RegExp(`In\\[${book.cell(id).count}\\]`));
  });

  test("a display is updated from any cell, and clear_output and a progress bar leave their last state", async () => {
    const shown = await book.run(
      "from IPython.display import clear_output\nhandle = display(1, display_id=True)",
    );
    expect((await book.run("handle.update(2)")).outputs).toEqual([]);
    expect(texts(shown.id)).toEqual(["2"]);
    const cleared = await book.run("for n in range(3):\n    display(n)\n    clear_output(wait=True)");
    expect(texts(cleared.id)).toEqual(["2"]);
    expect((await book.run("print('gone')\nclear_output()")).outputs).toEqual([]);
    const bar = await book.run(
      "print('start')\nfor n in range(30):\n    print(f'\\r{n:<10000}', end='', flush=True)\nprint('\\ndone')",
    );
    expect(bar.printed).toBe(`start\n${"29".padEnd(10_000)}\ndone\n`);
    expect((await book.run("display({'text/html': 'x' * 21 * 2**20}, raw=True)")).printed).toMatch(
      "Too much output",
    );
  });

  test("what is saved is valid for nbformat, whatever a cell displays", async () => {
    const { outputs } = await book.run(
      "display({'text/plain': 5, 'text/html': ['a', 'b'], 'image/png': b'\\x89PNG', 'application/json': {'a': 1}}, raw=True)",
    );
    expect(outputs[0].data).toEqual({
      "text/plain": "5",
      "text/html": "ab",
      "image/png": expect.stringMatching(/^iVBORw==/),
      "application/json": { a: 1 },
    });
    await book.act({ t: "save" });
    expect(read("sub/book.ipynb")).toContain("iVBORw==");
    expect(
      await value("import json, nbformat\nnbformat.validate(json.load(open('book.ipynb')))\n'valid'"),
    ).toBe("'valid'");
  });

  test("variables are listed, and a cell is stale when what it read has changed", async () => {
    const ids = [];
    for (const source of [
      "rows = [1, 2]\nk = 1",
      "rows = rows + [3]",
      "%%time\ntotal = sum(rows)",
      "k = 2\n[rows for rows in range(k)]",
      "def late():\n    return later",
      "later = 1",
      "late()",
    ])
      ids.push((await book.run(source)).id);
    expect(book.variables).toContainEqual({
      name: "rows",
      type: "list(3)",
      preview: "[1, 2, 3]",
      cell: ids[1],
    });
    await book.rerun(ids[1]);
    await book.rerun(ids[2]);
    await book.write(ids[0], "rows = []");
    await book.rerun(ids[5]);
    expect(ids.map((id) => book.cell(id).outdated)).toEqual([
      "edited",
      "stale",
      "stale",
      null,
      null,
      null,
      "stale",
    ]);
    await book.run("del total");
    expect(book.variables.map(({ name }) => name)).not.toContain("total");
  });

  test("completion and help come from the live objects", async () => {
    await book.run("%config Completer.use_jedi = False\ndef area(r):\n    'Of a circle.'");
    const code = (text: string) => ({ file: book.file, cell: "any", text });
    const text = "'😀'; rows.app";
    expect(await host.completions(code(text), text.length)).toMatchObject([
      { label: "append", from: text.length - 3 },
    ]);
    expect(await host.explain(code("area"), 2, null)).toMatchObject({
      signature: "area(r)",
      documentation: "Of a circle.",
    });
  });

  test("input() is answered from the window, and a password is not kept", async () => {
    const id = await begin("from getpass import getpass\ninput('Name? '), len(getpass('Key? '))");
    for (const [text, answer] of [
      ["Name? ", "Åsa"],
      ["Key? ", "secret"],
    ]) {
      await book.until(() => book.cell(id).prompt?.text === text);
      await book.act({ t: "input", text: answer });
    }
    await book.idle();
    expect(book.result(id)).toMatchObject({ value: "('Åsa', 6)", printed: "Name? Åsa\nKey? ········\n" });
  });

  test.each(["while True: pass", "input()", "await asyncio.sleep(600)"])(
    "an interrupt stops %j, and keeps the variables",
    async (source) => {
      const id = await begin(`print("began", flush=True)\n${source}`);
      await book.until(() => book.result(id).printed);
      await book.act({ t: "interrupt" });
      await book.idle();
      expect(book.result(id).error).toMatch(/KeyboardInterrupt|CancelledError/);
      expect([await value("k"), book.cell(id).prompt]).toEqual(["2", null]);
    },
  );

  test("an interrupted program is not taken for one that worked", async () => {
    const id = await begin("!echo began; sleep 600\nk = 0");
    await book.until(() => book.result(id).printed);
    await book.act({ t: "interrupt" });
    await book.idle();
    expect([book.result(id).error, await value("k")]).toEqual([
      expect.stringMatching("KeyboardInterrupt"),
      "2",
    ]);
  });

  test("the kernel has no network socket, and its files are in a folder that only its user may enter", async () => {
    const source = `import psutil, ipykernel
me = psutil.Process()
me.net_connections("inet") + me.parent().net_connections("inet"), oct(os.stat(os.path.dirname(ipykernel.get_connection_file())).st_mode)`;
    expect(await value(source)).toBe("([], '0o40700')");
  });

  test("cells step, fork and show runs, an old run is marked, and a run outlives a restart", async () => {
    const start = "from flowscope import *\nrun = start_run('../campaign.ts', paused=True, key='k')\nrun";
    const started = await book.run(start);
    const [id] = started.data[RUNS].ids;
    const both = await book.run(
      "run.step()\nfork = run.fork(at='task.000001', key='f')\nprint(fork.result())\n[run, fork]",
    );
    expect([both.printed, both.data[RUNS].ids.length]).toEqual(["[2, 4]\n", 2]);
    expect(await value("run")).toBe(`Run ${id}: paused, 1 of 2 tasks done`);
    const forkAgain = async (at: string) => (await book.run(`run.fork(at='${at}', key='f');`)).printed;
    expect(await forkAgain("task.000001")).toBe("");
    expect(await forkAgain("task.000002")).toMatch("which was started at another point.");
    expect([(await book.rerun(started.id)).printed, book.cell(started.id).outdated]).toEqual(["", null]);

    folder.write("campaign.ts", CAMPAIGN.replace("x * 2", "x * 3"));
    expect((await book.rerun(started.id)).printed).toMatch(
      `run ${id}, which was started before a change to campaign.ts`,
    );
    const reader = await book.run("run.status()");
    expect([started, reader].map((cell) => book.cell(cell.id).outdated)).toEqual(["old run", "old run"]);

    const pid = await value("unclosed = open('unclosed.txt', 'w')\nunclosed.write('kept')\nos.getpid()");
    await book.act({ t: "restart" });
    const after = await book.run(
      `from flowscope import *\nrun = open_run('${id}')\nrun.continue_()\nrun.result(), 'k' in dir()`,
    );
    expect([after.value, book.cell(after.id).count, isRunning(pid)]).toEqual(["([2, 4], False)", 1, false]);
    expect(read("sub/unclosed.txt")).toBe("kept");
  });

  test("a kernel that dies says how, with its last words", async () => {
    const { error, printed } = await book.run(
      "import os\nos.write(2, b'last words')\nos.kill(os.getpid(), 9)",
    );
    expect(error).toMatch("The kernel was killed by SIGKILL. Its variables are gone");
    expect([printed, book.status.kernel, book.variables]).toEqual(["last words", "off", []]);
  });

  test("with no window, input() is refused, and a killed command leaves no kernel", async () => {
    folder.write(
      "busy.py",
      `# %%
import os, subprocess
try:
    input()
except NotImplementedError:
    with open("pids", "w") as pids:
        print(os.getpid(), os.getppid(), subprocess.Popen(["sleep", "600"]).pid, sep="\\n", file=pids)
# %%
while True: pass
`,
    );
    const { child, ended } = folder.start(["notebook", "busy.py", "--python", testPython], {
      FLOWSCOPE_PYTHON: "overridden",
      TMPDIR: folder.dir,
    });
    await until(() => fs.existsSync(folder.path("pids")) && folder.lines("pids").length === 3);
    child.kill("SIGKILL");
    await ended;
    await until(() => !folder.lines("pids").some(isRunning));
  });

  test("an interpreter with no ipykernel, or none at all, is named with the fix", async () => {
    execFileSync(testPython, ["-m", "venv", "--without-pip", folder.path(".venv")]);
    for (const name of ["FLOWSCOPE_PYTHON", "VIRTUAL_ENV", "CONDA_PREFIX"]) vi.stubEnv(name, undefined);
    const python = folder.path(".venv/bin/python");
    expect(await value("1")).toBe(
      `KernelEnded: Python cells need ipykernel, and ${python}, from the workspace's .venv, has none. Install it: ${python} -m pip install ipykernel`,
    );
    vi.stubEnv("FLOWSCOPE_PYTHON", folder.path("gone"));
    expect(await value("1")).toMatch(
      "gone, from FLOWSCOPE_PYTHON, cannot run Python cells: there is no such file",
    );
    vi.stubEnv("TMPDIR", "/gone");
    expect(await value("1")).toMatch(/could not start: ENOENT.*gone/);
  });
});
