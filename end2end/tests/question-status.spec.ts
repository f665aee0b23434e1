// What a question's page says about its settings, refusals and the connection.
import { MARKUP } from "../support/banks.ts";
import { Endpoint } from "../support/endpoint.ts";
import {
  SCRIPTED_LADDER,
  expect,
  expectStatus,
  fold,
  test,
  visit,
} from "../support/fixtures.ts";

test("pages whose data never changes report a lost connection", async ({
  page,
  launch,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_INTERNET_DISCONNECTED/);
  await launch();
  await expectStatus(page, "finished");
  const notice = page.getByText("The connection to the server is lost");
  for (const url of ["/runs/1/questions/1", "/runs/1", "/account"]) {
    await visit(page, url);
    await page.waitForLoadState("networkidle");
    await page.context().setOffline(true);
    await expect(notice).toBeVisible();
    await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
    await page.context().setOffline(false);
    await expect(notice).toBeHidden();
  }
});

test("a refused vote is called refused, not unreadable", async ({
  page,
  launch,
}) => {
  let requestCount = 0;
  const endpoint = new Endpoint((request) =>
    JSON.stringify(request).includes("Case 7:") && ++requestCount === 1
      ? { message: { content: "" }, finish_reason: "content_filter" }
      : undefined,
  );
  await endpoint.start();
  try {
    await launch({
      ...SCRIPTED_LADDER,
      strategies: "s1",
      "model.endpoint": endpoint.url,
    });
    await expectStatus(page, "finished");
  } finally {
    endpoint.stop();
  }
  await visit(page, "/runs/1/questions/7");
  await expect(
    page.getByRole("navigation", { name: "Strategies" }),
  ).toContainText(/2 of 3 votes.*1 vote refused/s);
  await page.getByRole("link", { name: /Vote \d Refused/ }).click();
  await expect(page.locator(".vote")).toContainText(
    "The provider refused this request",
  );
  await expect(page.getByRole("main")).not.toContainText(/unreadable/i);
});

test("each strategy shows the thinking setting and system prompt that apply to it", async ({
  page,
  endpoint,
}) => {
  const response = await page.request.post("/api/v1/runs", {
    data: {
      model: {
        id: "scripted",
        endpoint: endpoint.url,
        thinking: "low",
        system_prompt: "You are careful.",
      },
      benchmarks: ["cases"],
      strategies: [
        { name: "inherited" },
        { name: "replaced", thinking: "high", system_prompt: MARKUP },
        { name: "removed", system_prompt: "" },
      ],
    },
  });
  expect(response.ok(), await response.text()).toBe(true);
  await visit(page, "/runs/1");
  await expectStatus(page, "finished");
  await visit(page, "/runs/1/questions/1?open=system-prompt");
  for (const [name, thinking, prompts] of [
    ["inherited", "low", ["You are careful."]],
    ["replaced", "high", [MARKUP]],
    ["removed", "low", []],
  ] as const) {
    await page.getByRole("link", { name }).click();
    const card = page.getByRole("region", { name });
    await expect(card).toContainText(`Thinking: ${thinking}`);
    await expect(
      fold(card, "System prompt").locator("..").locator(".verbatim"),
    ).toHaveText(prompts);
  }
});
