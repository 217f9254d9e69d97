// Stands in for the model of any host. A `wire` speaks that host's API:
//   read(incoming, body)  { fromSubAgent, text, results: [{ id, text }] }, where `text` is all that the host delivered and
//                         none of the model's own words; { errand: <reply> } for one of the host's own errands
//   send(response, reply, request)  streams { text } or { call: { id, name, input } }; Claude Code's, both at once
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

let calls = 0;

/** One conversation as the model sees it: the main thread, or the sub-agents. */
export class Conversation {
  requests = [];
  #onRequest;
  #answer;

  /** The request that the model is answering now, or answered last. */
  get request() {
    return this.requests.at(-1);
  }

  receive(request, answer) {
    this.requests.push(request);
    const onRequest = this.#onRequest;
    this.#onRequest = undefined;
    // No script is listening when the host asks for a summary, or pushes on after the script has ended.
    if (!onRequest) return answer({ text: "Nothing to add." });
    this.#answer = answer;
    onRequest();
  }

  /** Plays `script` from the next request on, and ends the model's turn with `lastWords` when it returns. */
  async play(script, lastWords = "Over to you.") {
    await this.#exchange();
    try {
      return await script(this);
    } finally {
      this.#answer({ text: lastWords });
    }
  }

  /** Calls a tool, perhaps `saying` something first, and returns its result as the following request carries it. */
  async call({ name, input }, saying?) {
    const id = `call_${++calls}`;
    await this.#exchange({ text: saying, call: { id, name, input } });
    const result = this.request.results.findLast((each) => each.id === id);
    if (!result) throw new Error(`The request after the ${name} call does not hold its result.`);
    return result;
  }

  /** Tries to end the turn, and returns once the host has made the model go on. */
  stopEarly(words) {
    return this.#exchange({ text: words });
  }

  #exchange(reply?) {
    return new Promise((resolve) => {
      this.#onRequest = resolve;
      if (reply) this.#answer(reply);
    });
  }
}

export async function startModel(wire, socketPath) {
  const [main, subAgent] = [new Conversation(), new Conversation()];
  const server = createServer(async (incoming, response) => {
    const request = wire.read(incoming, await text(incoming));
    if (!request) return response.writeHead(404).end();
    const answer = (reply) => wire.send(response, reply, request);
    if (request.errand) return answer(request.errand);
    (request.fromSubAgent ? subAgent : main).receive(request, answer);
  });
  await once(server.listen(socketPath), "listening");
  return { main, subAgent, close: () => server.close().closeAllConnections() };
}

export function sendEvents(response, events) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  response.end(
    events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join(""),
  );
}
