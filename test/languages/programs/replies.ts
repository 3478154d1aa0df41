// Asks a server that answers badly in several ways, and then quotes its key.
import { ChatOpenAI } from "@langchain/openai";
import { accept, campaign } from "flowscope";

const model = (way: string) =>
  new ChatOpenAI({ model: way, maxRetries: 0, configuration: { baseURL: `${process.env.SERVER}/${way}` } });

export default campaign({
  name: "replies",
  async run() {
    const errors: Record<string, string> = {};
    for (const way of ["page", "text", "error"])
      await model(way)
        .invoke("Hello")
        .catch((error: Error) => (errors[way] = error.message));
    const { value } = await accept("quote", async () => (await model("key").invoke("Hello")).text, {
      checks: {},
    });
    void model("silent")
      .invoke("Hello")
      .catch(() => {});
    await fetch(`${process.env.SERVER}/once-silent`);
    console.log("Printed:", process.env.OTHER_TOKEN);
    return { errors, said: value, long: `${"x".repeat(20_000)} ${value}` };
  },
});
