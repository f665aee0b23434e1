import type { Page } from "@playwright/test";

import {
  expect,
  expectAccessibleEverywhere,
  expectStatus,
  fold,
  pressLaunch,
  test,
  visit,
} from "../support/fixtures.ts";
import {
  addLatency,
  clickAndConfirm,
  doubleClick,
} from "../support/interaction.ts";

async function getJson(page: Page, path: string): Promise<unknown> {
  return (await page.request.get(`/api/v1${path}`)).json();
}

async function registerModel(
  page: Page,
  name: string,
  data: object,
): Promise<void> {
  const response = await page.request.put(`/api/v1/models/${name}`, { data });
  await expect(response).toBeOK();
}

test("thinking, system prompts and the extra body reach the preview and the run", async ({
  page,
  openForm,
}) => {
  await openForm({ limit: "2", strategies: "zero-shot" });
  const settings = fold(page, "Model settings");
  await expect(settings).toContainText("On an endpoint");
  await settings.click();
  const model = page.locator("details", { has: settings });
  await expect(model).toContainText("only under the same revision");
  await model.getByLabel("Revision").fill("2027-01");
  await model.getByLabel("Thinking").selectOption("low");
  await model.getByLabel("System prompt").fill("You are a physician.");
  await model.getByLabel("Extra body").fill("{min_p: 0.05}");
  await expect(page.getByText("Extra body: This is not a JSON")).toBeVisible();
  await model.getByLabel("Extra body").fill('{"min_p": 0.05}');
  const preview = page.getByRole("region", { name: "Preview" });
  await expect(preview).toContainText("You are a physician.");
  await expect(preview).toContainText("Assumes 500 thinking tokens");

  await fold(page, "Custom strategies").click();
  await page.getByLabel("Start from").selectOption("zero-shot");
  await page.getByRole("button", { name: "Add a custom strategy" }).click();
  const strategy = page.locator(".lineup .knobs");
  await strategy.getByLabel("Thinking").selectOption("high");
  await strategy.getByLabel("Use its own system prompt").check();
  await strategy
    .getByRole("textbox", { name: "System prompt" })
    .fill("Be brief.");
  await preview.getByLabel("Prompt").selectOption("zero-shot-2 on cases");
  await expect(preview).toContainText("Be brief.");
  await expect(preview.locator(".verbatim")).not.toContainText("physician");
  await expect(page).toHaveURL(/s1\.system_prompt=Be/);
  await visit(page);
  await expectAccessibleEverywhere(page);
  await pressLaunch(page);
  expect(await getJson(page, "/runs/1/spec")).toMatchObject({
    model: {
      revision: "2027-01",
      thinking: "low",
      system_prompt: "You are a physician.",
      extra_body: { min_p: 0.05 },
    },
    strategies: [{}, { thinking: "high", system_prompt: "Be brief." }],
  });
});

test("a clone with another model keeps no setting of the old one", async ({
  page,
  launch,
  endpoint,
}) => {
  await launch({
    limit: "2",
    "model.revision": "v1",
    "model.input_price": "1",
    "model.output_price": "2",
    explanations: "teacher",
    teacher: "tutor",
    "teacher.endpoint": endpoint.url,
  });
  await visit(page, "/new?from=1&open=model,teacher");
  await addLatency(page, 400);
  const endpoints = page.getByRole("textbox", { name: "Endpoint" });
  await page.getByRole("combobox", { name: "Model", exact: true }).fill("new");
  await expect(endpoints.first()).toHaveValue("");
  await expect(endpoints.last()).toHaveValue(endpoint.url);
  await expect(page.getByText("settings for scripted")).toBeVisible();
  await page.getByLabel("Teacher model").fill("new-tutor");
  await expect(endpoints.last()).toHaveValue("");

  await endpoints.first().fill(endpoint.url);
  await endpoints.last().fill(endpoint.url);
  await expect(page).toHaveURL(/teacher\.endpoint/);
  await visit(page);
  await doubleClick(page.getByRole("button", { name: "Launch the run" }));
  await expect(page).toHaveURL("/runs/2");
  expect(await getJson(page, "/runs/2/spec")).toMatchObject({
    model: { id: "new", endpoint: endpoint.url, revision: null, prices: null },
  });
  expect(await getJson(page, "/runs")).toMatchObject({ total: 2 });
});

test("registered models come first, and a member's clone keeps their names", async ({
  page,
  endpoint,
  join,
}) => {
  const served = { endpoint: endpoint.url };
  const prices = { input: 100, output: 500, currency: "EUR" };
  await registerModel(page, "ours", { ...served, id: "scripted", prices });
  await registerModel(page, "rival", { ...served, id: "guesser" });
  await registerModel(page, "tutor", { ...served, id: "big" });
  const member = await join("member-1", "member");
  await visit(member, "/new?benchmarks=cases&strategies=cot&limit=2");
  await expect(member.getByLabel("Registered model")).toHaveValue("ours");
  await expect(fold(member, "Model settings")).toContainText("On an endpoint");
  const preview = member.getByRole("region", { name: "Preview" });
  await expect(preview).toContainText(/Cost≈ [\d.]+ EUR/);
  await expect(preview).toContainText("TimeUnknown");
  await expect(preview).toContainText("has not yet timed");
  await fold(member, "Teacher and embedder").click();
  await member.getByLabel("Explanations come from").selectOption("teacher");
  await member.getByLabel("Registered teacher").selectOption("tutor");
  await pressLaunch(member);
  await expectStatus(member, "finished");
  await expect(member.locator(".usage")).toContainText(/cost [\d.]+ EUR/);

  await member.getByRole("link", { name: "Clone" }).click();
  await expect(member.getByLabel("Registered model")).toHaveValue("ours");
  await expect(member.getByLabel("Registered teacher")).toHaveValue("tutor");
  await expect(preview).toContainText(/Time≈ \d/);
  await member.getByLabel("Registered model").selectOption("rival");
  await pressLaunch(member);
  expect(await getJson(member, "/runs/2/spec")).toMatchObject({
    model: { id: "guesser", registered_name: "rival", prices: null },
    teacher: { model: { id: "big", registered_name: "tutor" } },
  });
});

test("settings that cannot work are refused under the form's own labels", async ({
  page,
  openForm,
  server,
  folder,
}) => {
  await server.import("no-pool", `${folder}/test.jsonl`);
  const cases: [Record<string, string>, string][] = [
    [{ repeats: "0" }, "Runs: “0” is not a whole number from 1 to 100."],
    [{ tries: "0" }, "Attempts: “0” is not a whole number from 1 to 10."],
    [{ "model.context_length": "20" }, "Raise the context length"],
    [{ benchmarks: "no-pool" }, "Import it again with an example pool"],
  ];
  for (const [fields, message] of cases) {
    await openForm(fields);
    const error = page.getByRole("alert").filter({ hasText: message });
    await expect(error).toBeVisible();
    await page.getByRole("button", { name: "Launch the run" }).click();
    await expect(page.getByText("Launching…")).toBeHidden();
    await expect(error).toBeVisible();
  }
  expect(await getJson(page, "/runs")).toMatchObject({ total: 0 });
});

test("a connection test is shown only for the settings that were tested", async ({
  page,
  endpoint,
}) => {
  await visit(page, "/models");
  await addLatency(page, 400);
  await page.getByLabel("Model", { exact: true }).fill("guesser");
  await page.getByLabel("Endpoint").fill(endpoint.url);
  const button = page.getByRole("button", { name: "Test the connection" });
  await button.click();
  await expect(page.getByText("It answers")).toBeVisible();
  await page.getByLabel("Endpoint").fill(`${endpoint.url}/other/v1`);
  await expect(page.getByText("It answers")).toBeHidden();

  await page.getByLabel("Endpoint").fill(endpoint.url);
  endpoint.allow(0);
  await button.click();
  await page.getByLabel("System prompt").fill("Changed during the test.");
  await expect(button).toBeHidden();
  endpoint.allow(Infinity);
  await expect(button).toBeVisible();
  await expect(page.getByText("It answers")).toBeHidden();
});

test("a model is renamed without replacing another, and removed only once confirmed", async ({
  page,
  endpoint,
}) => {
  for (const id of ["first", "second"])
    await registerModel(page, id, { id: `${id}-id`, endpoint: endpoint.url });
  await visit(page, "/models");
  await addLatency(page, 400);
  const entries = page.locator(".entries > li");
  const save = page.getByRole("button", { name: "Save" });
  const conflict = page.getByText("named second is already registered");

  await page.getByLabel("Short name").fill("second");
  await page.getByLabel("Model", { exact: true }).fill("third-id");
  await page.getByLabel("Endpoint").fill(endpoint.url);
  await save.click();
  await expect(conflict).toBeVisible();

  await entries.first().getByRole("button", { name: "Edit" }).click();
  await page.getByLabel("Short name").fill("second");
  const refused = page.waitForResponse("**/ui/register-model");
  await save.click();
  await refused;
  await expect(conflict).toBeVisible();
  await page.getByLabel("Short name").fill("renamed");
  await doubleClick(save);
  await expect(entries).toHaveText([
    /^renamed.*first-id/,
    /^second.*second-id/,
  ]);

  const remove = entries.first().getByRole("button", { name: "Remove" });
  await doubleClick(remove);
  await page.getByRole("button", { name: "Go back" }).click();
  expect(await getJson(page, "/models")).toHaveLength(2);
  await clickAndConfirm(remove);
  await expect(entries).toHaveText([/^second/]);
  expect(await getJson(page, "/models")).toHaveLength(1);
});
