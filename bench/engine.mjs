// The engine's benchmarks.
import { benchFile, flowscope, interleave, ours, peer, scratch } from "./measure.mjs";
import { floodOn, notRun } from "./python.mjs";
import { atLeast, atMost, figure, rate, SHORT_FACTOR, times } from "./rows.mjs";

const flood = (...flags) => ours("cases/flood.mjs", ...flags);
const piscina = (...args) => peer("peers/piscina.mjs", ...args);

export const BENCHMARKS = {
  async rate({ rounds, python }) {
    const found = await interleave(SHORT_FACTOR * rounds, {
      threads: flood(),
      piscina: piscina("10000"),
      processes: flood("--backend", "processes"),
    });
    if (python) Object.assign(found, await interleave(rounds, { parsl: floodOn(python, "parsl") }));
    const [threads, pool, processes] = [found.threads, found.piscina, found.processes].map((one) =>
      rate(10_000, one),
    );
    const work = "10,000 tasks on `processes`";
    return [
      atLeast("10,000 tasks on `threads`", 1, [threads, pool], "Piscina"),
      atLeast(work, 0.7, [processes, pool], "Piscina"),
      python
        ? atLeast(work, 10, [processes, rate(10_000, found.parsl)], "Parsl")
        : notRun(work, "at least 10× Parsl"),
    ];
  },

  async chain({ rounds }) {
    const { own, other } = await interleave(SHORT_FACTOR * rounds, {
      own: flood("--tasks", "1000", "--chain"),
      other: piscina("1000", "chain"),
    });
    return [atMost("a chain of 1,000 tasks, per hop", 3, [own.ms, other.ms], "µs", "Piscina")];
  },

  async scale({ rounds }) {
    const { large, other, small } = await interleave(Math.ceil(rounds / 2), {
      large: flood("--tasks", "100000"),
      other: piscina("100000"),
      small: flood(),
    });
    return [
      atLeast("100,000 tasks on `threads`", 1, [rate(100_000, large), rate(100_000, other)], "Piscina"),
      atMost("100,000 tasks at once, peak memory", 1.3, [large.peakMb, other.peakMb], "MiB", "Piscina"),
      atMost("100,000 tasks at once, per task", 1.3, [large.ms / 100, small.ms / 10], "µs", "at 10,000"),
    ];
  },

  async waves() {
    const { blocks, bare } = await interleave(1, {
      blocks: ours("cases/waves.mjs", "--blocks"),
      bare: ours("cases/waves.mjs"),
    });
    const row = (how, { live, resident }, target, limit) => ({
      work: `1,000,000 tasks, 10,000 at a time, ${how}`,
      measured: `live memory grows by ${live.toFixed(1)} bytes a task, the process by ${resident.toFixed(0)}`,
      target,
      met: live <= limit,
    });
    return [row("in blocks", blocks, "flat", 1), row("without blocks", bare, "at most 200 bytes", 200)];
  },

  async mixed({ rounds }) {
    const { own } = await interleave(rounds, { own: ours("cases/mixed.mjs") });
    const measured = `${own.behind} waited for a long one; all had ended after ${figure(own.ms)} ms`;
    return [
      {
        work: "1,997 short tasks among 3 of 1 s, on 4 threads",
        measured,
        target: "none waits",
        met: own.behind === 0,
      },
    ];
  },

  async array({ rounds }) {
    const { own, other } = await interleave(rounds, {
      own: ours("cases/array.mjs"),
      other: peer("peers/copy-hash-write.mjs"),
    });
    const work = "a 100 MB typed array to a task and back";
    return [
      atMost(work, 3, [own.ms, other.ms], "ms", "copying, hashing and writing it twice"),
      { work, measured: `copies stored: ${own.copies}`, target: "1", met: own.copies === 1 },
    ];
  },

  async demo({ rounds }) {
    const demo = ours("../examples/ai-hpc-coupling/campaign.ts");
    const { own, bare } = await interleave(rounds, {
      own: async () => ({ seconds: (await demo()).execution.events.at(-1).finished }),
      bare: peer("peers/bare-demo.mjs"),
    });
    const row = atMost("the demo, first event to last", 1.12, [own.seconds, 1.55], "s", "its delays");
    return [{ ...row, measured: `${row.measured} (bare LangGraph ${times(bare.seconds / 1.55)})` }];
  },

  async steps({ rounds }) {
    const { own, other } = await interleave(rounds, {
      own: ours("cases/steps.mjs"),
      other: peer("peers/langgraph.mjs"),
    });
    return [atMost("a step under `runGraph`", 2, [own.ms, other.ms], "ms", "with `MemorySaver`")];
  },

  async growth() {
    const { half, whole } = await ours("cases/growing.mjs")();
    const measured = `${figure(whole)} MB recorded; after 500, ${figure(half)} MB: ${times(whole / half)}`;
    return [
      { work: "1,000 cycles of a growing state", measured, target: "2× and not 4×", met: whole / half < 2.3 },
    ];
  },

  async start({ rounds }) {
    const { own, other } = await interleave(rounds * 2, {
      own: ours("cases/one-task.mjs"),
      other: piscina("1"),
    });
    return [atMost("`flowscope run` of one task", 4, [own.wallMs, other.wallMs], "ms", "a Piscina script")];
  },

  async resume({ rounds }) {
    const both = async (dir) => {
      const flags = ["--tasks", "100000", "--fail"];
      const first = await flowscope(dir, ["run", benchFile("cases/flood.mjs"), ...flags], { exitCode: 1 });
      const second = await flowscope(dir, ["resume", "last", "--no-fail"]);
      return { run: first.wallMs / 1000, resume: second.wallMs / 1000 };
    };
    const { own } = await interleave(Math.ceil(rounds / 2), { own: () => scratch(both) });
    return [atMost("a resume after 100,000 tasks", 0.4, [own.resume, own.run], "s", "running them")];
  },

  async cache({ rounds }) {
    const run = (dir, ...flags) => flowscope(dir, ["run", benchFile("cases/lookups.mjs"), ...flags]);
    const lookUp = (dir, size) => async () => (await run(dir, "--stride", String(size / 1000))).result;
    const { large, small } = await scratch((many) =>
      scratch(async (few) => {
        await run(many, "--tasks", "100000");
        await run(few, "--tasks", "1000");
        return interleave(rounds, { large: lookUp(many, 100_000), small: lookUp(few, 1000) });
      }),
    );
    return [
      atMost("a lookup in a cache of 100,000 results", 2, [large.ms, small.ms], "µs", "in one of 1,000"),
    ];
  },
};
