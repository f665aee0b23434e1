import { once } from "node:events";
import {
  type IncomingMessage,
  type ServerResponse,
  createServer,
} from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

import { MARKUP, MARKUP_CASE } from "./banks.ts";

interface ChatRequest {
  model: string;
  temperature: number;
  reasoning_effort?: string;
  messages: { role: string; content: string }[];
}

/**
 * The model "guesser" always takes the first option. For any other, a case's last digit decides:
 *
 * - 0: never readable
 * - 1 to 3: wrong without examples, right with them
 * - 4: right without examples, wrong with them
 * - 5: the first option shown, which is wrong unless shuffling puts the key there
 * - 6: unreadable when greedy, right when sampled
 * - 7 to 9, and every pool question: right
 */
function reply({ model, temperature, messages }: ChatRequest): string {
  const asked = messages.at(-1)?.content ?? "";
  const n = Number(/Case (\d+)/.exec(asked)?.[1]);
  const digit = n >= 1000 ? 9 : n % 10;
  const options = asked.match(/^[A-D]\. .*$/gm) ?? [];
  if (model === "guesser" || digit === 5) return `Answer: ${options[0]}`;
  if (digit === 0 || (digit === 6 && temperature === 0))
    return "I would need to know more.";
  const hasExamples = messages.some(({ role }) => role === "assistant");
  const isRight = digit <= 3 ? hasExamples : digit !== 4 || !hasExamples;
  const chosen = options.find(
    (option) => option.includes("Remedy") === isRight,
  );
  const extra = n === MARKUP_CASE ? ` ${MARKUP}` : "";
  return `Explanation: The history of case ${n} suggests Ménière’s disease. The examination agrees with it.${extra}\nAnswer: ${chosen}`;
}

function think({ reasoning_effort = "none" }: ChatRequest): string | undefined {
  return reasoning_effort === "none" ? undefined : "Let me see.";
}

/** "rambler" is always cut off. "fitful" thinks and is cut off on case 8, and is blocked on case 9. */
function mishap({ model, messages }: ChatRequest): object | undefined {
  const isFitfulOn = (n: number): boolean =>
    model === "fitful" &&
    (messages.at(-1)?.content.includes(`Case ${n}:`) ?? false);
  if (isFitfulOn(9))
    return { message: { content: "" }, finish_reason: "content_filter" };
  if (model !== "rambler" && !isFitfulOn(8)) return undefined;
  return {
    message: {
      content: "To begin with, the",
      reasoning_content: "Let me see.",
    },
    finish_reason: "length",
  };
}

/** An OpenAI-compatible server with a scripted model. */
export class Endpoint {
  url = "";
  private allowance = Infinity;
  private readonly held: (() => void)[] = [];
  private readonly server = createServer(
    (request, response) => void this.answer(request, response),
  );

  /** `script` may answer a request first, with a choice as the API gives it, or with an error `status`. */
  constructor(
    private readonly script?: (asked: unknown) => object | undefined,
  ) {}

  async start(): Promise<void> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }

  /** Answers this many more requests, and holds the rest. */
  allow(requests: number): void {
    this.allowance = requests;
    while (this.allowance > 0 && this.held.length > 0) {
      this.allowance -= 1;
      this.held.shift()?.();
    }
  }

  private async answer(
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const asked = (await json(request)) as ChatRequest;
    const choices = [
      this.script?.(asked) ??
        mishap(asked) ?? {
          message: { content: reply(asked), reasoning_content: think(asked) },
          finish_reason: "stop",
        },
    ];
    const usage = { prompt_tokens: 100, completion_tokens: 20 };
    const { status = 200 } = choices[0] as { status?: number };
    response.statusCode = status;
    this.held.push(() =>
      response
        .setHeader("content-type", "application/json")
        .end(JSON.stringify({ choices, usage })),
    );
    this.allow(this.allowance);
  }
}
