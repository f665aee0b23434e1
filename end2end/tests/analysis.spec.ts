import { MARKUP } from "../support/banks.ts";
import {
  ANALYSES,
  expectListOf,
  importBoard,
  openAnalysis,
  probeReply,
} from "../support/board.ts";
import { Endpoint } from "../support/endpoint.ts";
import {
  SCRIPTED_LADDER,
  expect,
  expectAccessibleEverywhere,
  expectSameAfterReload,
  expectStatus,
  share,
  test,
  visit,
} from "../support/fixtures.ts";

test.use({
  endpoint: async ({}, use) => {
    const endpoint = new Endpoint(probeReply);
    await endpoint.start();
    await use(endpoint);
    endpoint.stop();
  },
});

test.beforeEach(async ({ page, server, folder, launch }) => {
  await importBoard(server, folder);
  await launch({ ...SCRIPTED_LADDER, benchmarks: "board" });
  await expectStatus(page, "finished");
  await visit(page, "/runs/1/analyses");
});

test("strata stand beside humans, and their cells and bars lead to their questions", async ({
  page,
}) => {
  const shown = page.locator(".analysis");
  const odd = shown.getByRole("row", { name: "Odd" });
  await expect(odd).toContainText(MARKUP);
  await expectListOf(page, odd.getByRole("link").nth(2));
  await expect(page.locator("#questions")).toContainText(`${MARKUP} · wrong`);
  await page.goBack();

  const bar = shown.locator('path[fill="var(--series-0)"]').last();
  await bar.hover();
  await expect(page.locator(".chart-tip")).toContainText(MARKUP);
  await bar.click();
  await expect(page.locator("#questions").getByRole("status")).toHaveText(
    "20 of 60",
  );
  await page.goBack();

  await page.getByLabel("Group by", { exact: true }).selectOption("Tag year");
  await expect(shown.getByRole("rowheader", { name: "2021" })).toBeVisible();
  await page.getByLabel("Group by", { exact: true }).selectOption("Difficulty");
  await page.getByLabel("Subgroup by").selectOption("Order of thinking");
  await page.getByLabel("Strategy", { exact: true }).selectOption("few-shot");
  await expect(shown).toContainText("finished under few-shot");
  await expect(shown).toContainText("Bonferroni-adjusted over the 8 groups");
  await expect(shown).toContainText("the label is missing: 20 questions");
  await page.getByRole("button", { name: "Let the model label" }).click();
  await expect(shown).toContainText("is model-labelled for 20 questions");
  await expect(shown.locator(".step")).toHaveCount(0);
  await expectSameAfterReload(page);
  await expectListOf(page, shown.getByRole("link").first());
});

test("a dot in Cost and gain opens the questions of its own strategy", async ({
  page,
}) => {
  const shown = await openAnalysis(page, "Cost and gain");
  await shown
    .getByRole("figure", { name: "Accuracy against time" })
    .locator('path[fill="var(--series-0)"]')
    .click();
  await expect(page).toHaveURL(/\/questions\?.*strategy=zero-shot/);
  await page.locator(".stem").first().click();
  await expect(
    page.getByRole("heading", { level: 2, name: "zero-shot" }),
  ).toBeVisible();
});

test("a member queues, pauses and resumes the steps that ask the model", async ({
  page,
  endpoint,
  join,
}) => {
  const reviewer = await join("reviewer-1", "reviewer");
  await visit(reviewer, "/runs/1/analyses?analysis=confidence");
  await expect(reviewer.locator(".lack")).toContainText("Ask for self-ratings");
  await expect(reviewer.locator(".step button")).toHaveCount(0);

  const shown = await openAnalysis(page, "Confidence");
  const step = shown.locator(".step");
  endpoint.allow(10);
  await step.getByRole("button", { name: "Ask for self-ratings" }).click();
  await expect(step).toContainText(/10 of \d+ done/);
  await step.getByRole("button", { name: "Pause" }).click();
  await expect(step.locator(".status")).toHaveText("paused");
  await expect(shown.locator(".lack")).toContainText("may be incomplete");
  await expectAccessibleEverywhere(page);
  endpoint.allow(Infinity);
  await step.getByRole("button", { name: "Resume" }).click();
  await expect(step).toHaveCount(0);
  const sure = shown.getByRole("row", { name: "no doubt" });
  await expect(sure).toContainText("100.0%");
  await expectListOf(page, sure.getByRole("link").first());
  await page.goBack();

  await openAnalysis(page, "Calibration");
  await expect(shown).toContainText(
    /Answering only when all 3 votes agree gives an accuracy of [\d.]+% on [\d.]+% of questions/,
  );
  await expect(shown).toContainText("Self-rating has a calibration error");

  await openAnalysis(page, "Memorisation");
  await step.getByRole("button", { name: "Test for memorisation" }).click();
  await expect(shown).toContainText("exact for 6 of 60 questions");
  await expect(shown.locator("mark").first()).toContainText("with a cough?");
  await step.getByLabel("Split point").fill("half");
  await step.getByRole("button", { name: "Test at this split" }).click();
  await expect(step.getByRole("alert")).toContainText("from 1 to 99");
  await step.getByLabel("Split point").fill("80");
  await step.getByRole("button", { name: "Test at this split" }).click();
  await expect(shown).toContainText(
    "exact for 6 of 60 questions, given their first 80%",
  );

  for (const name of ANALYSES) {
    await openAnalysis(page, name);
    await expect(shown).not.toContainText(/NaN|null|undefined/);
    await expectAccessibleEverywhere(page);
  }
  await page.getByRole("link", { name: "Review these keys" }).click();
  await expect(page).toHaveURL(/\/runs\/1\/review\/queue\?among=suspect/);
});

test("a comparison analyses both sides, and links only where its viewer may go", async ({
  page,
  launch,
  server,
  outsider,
}) => {
  await launch({ model: "guesser", benchmarks: "board", limit: "30" });
  await expectStatus(page, "finished");
  for (const run of ["1", "2"])
    for (const kind of ["confidence", "memorisation"])
      await server.command("probe", run, kind);
  await visit(page, "/compare?a=1&b=2&a_strategy=shuffled&b_strategy=few-shot");
  const shown = page.locator(".analysis");
  await expect(shown).toContainText("the 30 questions that both have finished");
  await expect(
    shown.getByRole("columnheader", {
      name: "p, scripted with shuffled vs guesser with few-shot",
    }),
  ).toBeVisible();
  await expectAccessibleEverywhere(page);

  await visit(outsider, await share(page));
  for (const name of ANALYSES) {
    const seen = await openAnalysis(outsider, name);
    await expect(seen).not.toContainText("NaN");
    await expect(seen.locator("a, button")).toHaveCount(0);
  }

  await openAnalysis(page, "Memorisation");
  await expect(shown).toContainText(
    "guesser with few-shot minus that of scripted with shuffled is 0.000; the paired t-test of that difference is not defined",
  );
  await openAnalysis(page, "Confidence");
  await expect(shown.getByRole("table")).toHaveCount(2);
  await expectListOf(page, shown.getByRole("link").first());
  await expect(page.locator("#questions")).toContainText("shared with run 2");
});
