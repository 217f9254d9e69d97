// The part of the Messages API that the host needs from a model: reading a request, streaming a reply.
import { randomUUID } from "node:crypto";

const blocksOf = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []));

/** The model's own words are left out, so that finding a sentence here proves that the host delivered it. */
const deliveredText = (content) =>
  blocksOf(content)
    .map((block) => (block.type === "tool_result" ? deliveredText(block.content) : (block.text ?? "")))
    .join("\n");

function read({ url, headers }, body) {
  if (url.split("?")[0] !== "/v1/messages") return undefined;
  const { system, messages, tools = [] } = JSON.parse(body);
  // Without tools it is one of the host's own errands, such as naming the session.
  if (tools.length === 0) return { errand: { text: "Nothing to add." } };
  const delivered = messages.filter(({ role }) => role !== "assistant").map(({ content }) => content);
  const results = delivered.flatMap(blocksOf).filter(({ type }) => type === "tool_result");
  const agentId = headers["x-claude-code-agent-id"];
  return {
    agentId,
    fromSubAgent: agentId !== undefined,
    text: [system, ...delivered].map(deliveredText).join("\n"),
    results: results.map(({ tool_use_id, content, is_error }) => ({
      id: tool_use_id,
      text: deliveredText(content),
      isError: is_error === true,
    })),
  };
}

const textPart = (text) => ({
  block: { type: "text", text: "" },
  delta: { type: "text_delta", text },
  stopReason: "end_turn",
});

const toolPart = ({ id, name, input }) => ({
  block: { type: "tool_use", id, name, input: {} },
  delta: { type: "input_json_delta", partial_json: JSON.stringify(input) },
  stopReason: "tool_use",
});

function send(response, { text, call }) {
  const parts = [text && textPart(text), call && toolPart(call)].filter(Boolean);
  // Usage stays tiny, so that the host compacts only when a test tells it to.
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = {
    id: `msg_${randomUUID()}`,
    type: "message",
    role: "assistant",
    model: "scripted",
    content: [],
    usage,
  };
  const events = [
    { type: "message_start", message },
    ...parts.flatMap(({ block, delta }, index) => [
      { type: "content_block_start", index, content_block: block },
      { type: "content_block_delta", index, delta },
      { type: "content_block_stop", index },
    ]),
    { type: "message_delta", delta: { stop_reason: parts.at(-1).stopReason }, usage },
    { type: "message_stop" },
  ];
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
}

export const messagesApi = { read, send };
