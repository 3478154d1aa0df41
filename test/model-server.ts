// Speaks OpenAI's chat completions and Ollama's chat, to the real clients.
import { loopback } from "./loopback.ts";

export interface Reply {
  /** Pieces are streamed, each when it is ready. */
  text?: string | (string | Promise<string>)[];
  call?: { name: string; arguments: string };
  refusal?: string;
  finish?: string;
  usage?: { input: number; output: number; cached?: number; reasoning?: number };
  /** An HTTP failure, with `text` as its message. */
  status?: number;
}

export function modelServer(reply: (request: any, headers: any) => Reply) {
  return loopback(async ({ path, body, headers }, response) => {
    const request = JSON.parse(body.toString());
    const {
      text = "",
      call,
      refusal,
      usage,
      status,
      finish = call ? "tool_calls" : "stop",
    } = reply(request, headers);
    const { model } = request;
    const pieces = [text].flat();
    if (status) {
      response.writeHead(status, { "Content-Type": "application/json" });
      return response.end(JSON.stringify({ error: path === "/api/chat" ? text : { message: text } }));
    }
    if (path === "/api/chat") {
      const line = (content: string, more: object) =>
        response.write(`${JSON.stringify({ model, message: { role: "assistant", content }, ...more })}\n`);
      for (const piece of pieces) line(await piece, { done: false });
      line("", {
        done: true,
        done_reason: finish,
        prompt_eval_count: usage?.input,
        eval_count: usage?.output,
      });
      return response.end();
    }
    const counts = usage && {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      prompt_tokens_details: { cached_tokens: usage.cached },
      completion_tokens_details: { reasoning_tokens: usage.reasoning },
    };
    const id = `answer-${crypto.randomUUID()}`;
    if (!request.stream) {
      const calls = call && [{ id: "call-1", type: "function", function: call }];
      const message = { role: "assistant", content: text || null, refusal, tool_calls: calls };
      response.writeHead(200, { "Content-Type": "application/json" });
      return response.end(
        JSON.stringify({ id, model, choices: [{ index: 0, message, finish_reason: finish }], usage: counts }),
      );
    }
    response.writeHead(200, { "Content-Type": "text/event-stream" });
    const event = (data: object) => response.write(`data: ${JSON.stringify({ id, model, ...data })}\n\n`);
    for (const piece of pieces)
      event({ choices: [{ index: 0, delta: { role: "assistant", content: await piece } }] });
    event({ choices: [{ index: 0, delta: {}, finish_reason: finish }] });
    if (counts) event({ choices: [], usage: counts });
    response.end("data: [DONE]\n\n");
  });
}
