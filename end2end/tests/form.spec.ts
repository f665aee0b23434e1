import type { Page } from "@playwright/test";

import {
  expect,
  expectSameAfterReload,
  expectStatus,
  fold,
  pressLaunch,
  test,
  visit,
} from "../support/fixtures.ts";

async function specOf(page: Page, run: number): Promise<unknown> {
  const response = await page.request.get(`/api/v1/runs/${run}`);
  return ((await response.json()) as { spec: unknown }).spec;
}

test("a first visit leads to a form that is ready to launch", async ({
  page,
}) => {
  await visit(page, "/");
  await page.getByRole("link", { name: "Start the first run" }).click();
  await expect(
    page.getByRole("combobox", { name: "Model", exact: true }),
  ).toHaveValue(/SmolLM2|Yi-34B/);
  await expect(page.locator(".pick:has(:checked) strong")).toHaveText([
    /sample/i,
    "zero-shot",
    "few-shot",
    "cot",
    "knn-cot",
    "ensemble",
  ]);
});

test("the preview follows the form, which survives a reload", async ({
  page,
  openForm,
  endpoint,
}) => {
  await openForm();
  const preview = page.getByRole("region", { name: "Preview" });
  await expect(preview).toContainText("Case 0: what helps");
  await expect(preview).toContainText("chat format");
  await expect(preview).toContainText(`at ${endpoint.url}`);

  await page.getByLabel("Sample size").fill("9");
  await expect(preview.getByRole("definition").first()).toHaveText("9");
  await preview.getByLabel("Prompt").selectOption("few-shot on cases");
  await expect(preview).toContainText(/Case 10\d\d/);

  await fold(page, "Templates").click();
  await page
    .getByRole("textbox", { name: "Instruction, direct" })
    .fill("Think of {{ benchmark }}.");
  await expect(preview).toContainText("Think of medqa.");
  await expectSameAfterReload(page);

  await page
    .getByRole("button", { name: "Reset: Instruction, direct" })
    .click();
  await expect(preview).not.toContainText("Think of");
  await expect(page).not.toHaveURL(/template\./);
});

test("a slow preview does not replace a newer one", async ({
  page,
  openForm,
}) => {
  await openForm();
  const questions = page
    .getByRole("region", { name: "Preview" })
    .getByRole("definition")
    .first();
  await expect(questions).toHaveText("120");
  let release = (): void => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(
    "**/ui/preview",
    (route) => released.then(() => route.continue()),
    { times: 1 },
  );
  const slow = page.waitForRequest("**/ui/preview");
  await page.getByLabel("Sample size").fill("5");
  const request = await slow;
  await page.getByLabel("Sample size").fill("6");
  await expect(questions).toHaveText("6");
  release();
  await (await request.response())?.finished();
  await page.evaluate(() => new Promise(requestAnimationFrame));
  expect(await questions.textContent()).toBe("6");
});

test("mistakes are named, and nothing is launched", async ({
  page,
  openForm,
}) => {
  await openForm({ "sampling.temperature": "0,8" });
  await expect(
    page.getByRole("alert").filter({ hasText: "“0,8” is not a number" }),
  ).toBeVisible();
  await page.getByRole("button", { name: "Launch the run" }).click();
  const temperature = page.getByRole("textbox", { name: "Temperature" });
  await expect(temperature).toBeFocused();

  await temperature.fill("0");
  await page.getByRole("button", { name: "Launch the run" }).click();
  await expect(
    page.getByRole("alert").filter({ hasText: "must sample" }),
  ).toBeVisible();
  await page.getByRole("link", { name: "Runs", exact: true }).click();
  await expect(page.getByText("There are no runs yet")).toBeVisible();
});

test("a run with its own strategy, teacher and template is cloned exactly", async ({
  page,
  openForm,
  endpoint,
}) => {
  await openForm({ limit: "4", seed: "11" });
  await fold(page, "Custom strategies").click();
  await page.getByLabel("Start from").selectOption("self-consistency");
  await page.getByRole("button", { name: "Add a custom strategy" }).click();
  const knobs = page.locator(".lineup .knobs");
  await knobs.getByLabel("Votes").fill("2");
  await knobs.getByLabel("Name").fill("cot");
  await expect(page.getByText("Give it a name of its own")).toBeVisible();
  await knobs.getByLabel("Name").fill("two votes");
  await knobs.getByLabel("Use its own sampling").check();
  await knobs.getByLabel("Top-k").fill("40");
  await knobs.getByLabel("Use its own instruction").check();
  await knobs.getByRole("textbox", { name: "Instruction" }).fill("Be brief.");
  await page.getByRole("button", { name: "Up: two votes" }).click();

  await fold(page, "Teacher and embedder").click();
  await page.getByLabel("Explanations come from").selectOption("Another model");
  const teacher = page.getByRole("group", { name: "Teacher", exact: true });
  await teacher.getByLabel("Teacher model").fill("tutor");
  await teacher.getByLabel("Endpoint").fill(endpoint.url);
  await fold(page, "Protocol and sampling").click();
  await page.getByLabel("Split").selectOption("Development");
  await page.getByLabel("Profile").selectOption("As in the paper");
  await fold(page, "Templates").click();
  await page
    .getByRole("textbox", { name: "Answer, direct" })
    .fill("Best: {{ letter }}");
  await pressLaunch(page);
  await expectStatus(page, "finished");
  await expect(page.locator(".caveats")).toContainText("Development split.");
  await expect(page.locator(".caveats")).toContainText(
    "A sample. 4 of 10 questions",
  );

  const original = await specOf(page, 1);
  expect(original).toMatchObject({
    seed: 11,
    profile: "paper",
    teacher: { model: { id: "tutor", endpoint: endpoint.url } },
    templates: { direct_answer: "Best: {{ letter }}" },
    strategies: [
      { name: "zero-shot" },
      {
        name: "two votes",
        votes: 2,
        sampling: { top_k: 40 },
        instruction: "Be brief.",
      },
      { name: "few-shot" },
    ],
  });
  await page.getByRole("link", { name: "Clone" }).click();
  await pressLaunch(page);
  expect(await specOf(page, 2)).toEqual(original);

  await page.getByRole("link", { name: "Clone" }).click();
  await expect(page.getByLabel("Seed")).toHaveValue("11");
  await page
    .getByRole("navigation", { name: "Main" })
    .getByRole("link", { name: "New run" })
    .click();
  await expect(page.getByLabel("Seed")).toHaveValue("0");
  await page.goBack();
  await expect(page.getByLabel("Seed")).toHaveValue("11");
});
