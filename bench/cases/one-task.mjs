import { campaign, task, threads } from "flowscope";

const addOne = task({ name: "add_one" }, (x) => x + 1);

export default campaign({
  name: "one-task",
  backends: { pool: threads({ workers: 2 }) },
  run: () => addOne(1),
});
