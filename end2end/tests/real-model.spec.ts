import path from "node:path";

import {
  expect,
  expectStatus,
  fold,
  openSection,
  pressLaunch,
  rung,
  test,
  visit,
} from "../support/fixtures.ts";

const SHARED = process.env.MEDLADDER_SHARED ?? "";
const SAMPLE = 4;
const LADDER = ["zero-shot", "few-shot", "cot", "knn-cot", "ensemble"];
const PATIENCE = 20 * 60_000;

test.skip(!SHARED, "MEDLADDER_SHARED is not set");
test.use({ environment: {} });

test("a ladder on MedQA runs on the real engine, from the form to a single vote", async ({
  page,
  server,
}) => {
  test.setTimeout(PATIENCE);
  const file = (split: string): string =>
    path.join(SHARED, "data/medqa", `phrases_no_exclude_${split}.jsonl`);
  await server.import("usmle", file("test"), file("dev"));

  await visit(page, "/new?model.device=cpu");
  await page
    .getByRole("combobox", { name: "Model", exact: true })
    .fill("HuggingFaceTB/SmolLM2-135M-Instruct");
  await page.getByRole("checkbox", { name: /^sample/i }).uncheck();
  await page.getByRole("checkbox", { name: /^usmle/ }).check();
  await expect(
    page.getByText("All 1,273 questions would take a long time on this CPU"),
  ).toBeVisible({ timeout: 120_000 });
  await page.getByLabel("Sample size").fill(String(SAMPLE));
  await expect(page.getByRole("region", { name: "Preview" })).toContainText(
    "<|im_start|>user",
  );
  await pressLaunch(page);
  await expect(page.locator(".byline .status")).toHaveText(
    /finished|failed|paused/,
    { timeout: PATIENCE },
  );
  await expectStatus(page, "finished", 1000);

  for (const strategy of LADDER)
    await expect(rung(page, strategy)).toContainText(`of ${SAMPLE}`);
  await expect(page.locator(".caveats")).toContainText(
    `A sample. ${SAMPLE} of 1,273 questions`,
  );
  await expect(page.locator(".chart").first()).toContainText("72.6");
  await fold(page, "Published figures").click();
  await expect(page.getByRole("link", { name: /OpenMedLM/ })).toBeVisible();

  await openSection(page, "Questions");
  const results = page.locator(".questions td");
  await expect(results).toHaveCount(SAMPLE * LADDER.length);
  const readable = await results.filter({ hasText: /Right|Wrong/ }).count();
  console.log(`${readable} of ${SAMPLE * LADDER.length} results are readable.`);
  expect(readable / (SAMPLE * LADDER.length)).toBeGreaterThanOrEqual(0.8);

  await page
    .locator(".questions td:last-child")
    .getByRole("link", { name: /Right|Wrong/ })
    .first()
    .click();
  await expect(page.locator(".example").last()).toContainText(
    /similarity 0\.\d\d/,
  );
  const votes = page
    .getByRole("navigation", { name: "Votes" })
    .getByRole("link");
  await expect(votes).toHaveCount(5);
  const card = votes.filter({ hasText: /Right|Wrong/ }).last();
  await card.click();
  await expect(card).toHaveAttribute("aria-current");
  const chosen = page
    .locator(".order")
    .getByRole("row", { name: "chosen" })
    .locator(".option > span");
  const [shown, option] = await chosen.allTextContents();
  await expect(card).toContainText(option ?? "");
  const attempt = page.locator(".vote .attempt").last();
  await expect(attempt.locator("mark")).toBeVisible();
  await fold(attempt, "Exact prompt").click();
  await expect(attempt.locator("details[open] .verbatim")).toContainText(
    `${shown}. ${option}`,
  );
});
