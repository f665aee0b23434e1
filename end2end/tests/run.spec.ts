import { text } from "node:stream/consumers";

import { CASES, importSubjects } from "../support/banks.ts";
import {
  SCRIPTED_LADDER,
  expect,
  expectSameAfterReload,
  expectStatus,
  fold,
  openSection,
  rung,
  test,
  visit,
} from "../support/fixtures.ts";

test("the ladder shows each rung's score, gain and unreadable rate", async ({
  page,
  launch,
}) => {
  await launch(SCRIPTED_LADDER);
  await expectStatus(page, "finished");
  await expect(rung(page, "zero-shot")).toContainText(
    /50\.0%.*41\.2 to 58\.8 · 60 of 120.*10\.0% unreadable/,
  );
  await expect(rung(page, "few-shot")).toContainText(
    /70\.0%.*\+20\.0 significant gain.*p = 0\.002.*36 fixed 12 broken/,
  );
  await expect(rung(page, "cot")).toContainText("0.0 not significant");
  await expect(page.locator(".caveats")).toBeHidden();

  // The axis starts at zero, so lengths are in proportion.
  const bars = page.locator('.chart path[fill="var(--bar)"]');
  const width = async (index: number): Promise<number> =>
    (await bars.nth(index).boundingBox())?.width ?? NaN;
  await expect(bars).toHaveCount(4);
  await expect
    .poll(async () => (await width(1)) / (await width(0)))
    .toBeCloseTo(70 / 50, 2);
  await expect(page.locator(".chart").first()).toContainText("chance, 25.0%");

  await fold(page, "Replies without an answer").click();
  const firstAttempts = page.getByRole("table", { name: "First attempts" });
  await expect(
    firstAttempts.getByRole("row", { name: "zero-shot" }),
  ).toContainText("24 (20.0%)");
  await expect(fold(page, "Examples and teacher")).toContainText(
    "correct at the first attempt: 100.0%",
  );
  await expectSameAfterReload(page);
  await openSection(page, "Provenance");
  await expect(page.getByText(/SHA-256 [0-9a-f]{64}/)).toBeVisible();
  await expectSameAfterReload(page);

  const download = page.waitForEvent("download");
  await fold(page, "Export").click();
  await page.getByRole("link", { name: "JSONL" }).click();
  const exported = await text(await (await download).createReadStream());
  expect(exported.trim().split("\n")).toHaveLength(CASES * 4);

  await page.getByRole("button", { name: "Parse again" }).click();
  await expect(page.getByText("Replies of run 1, parsed again")).toBeVisible();
  await expect(rung(page, "few-shot")).toContainText("70.0%");
});

test("the total lift is shown, and the reader chooses the baseline", async ({
  page,
  launch,
}) => {
  await launch(SCRIPTED_LADDER);
  await expectStatus(page, "finished");
  await expect(page.locator(".total-lift")).toHaveText(
    /^Total lift from zero-shot to shuffled: \+[\d.]+ points \(paired 95% interval \+[\d.]+ to \+[\d.]+\)$/,
  );
  await page.getByLabel("Baseline").selectOption("zero-shot");
  await expect(page).toHaveURL("/runs/1?baseline=zero-shot");
  await expect(rung(page, "cot")).toContainText(/\+20\.0 significant gain/);
  await expectSameAfterReload(page);
  await rung(page, "cot").getByRole("link", { name: "36 fixed" }).click();
  const list = page.getByRole("region", { name: "Questions" });
  await expect(list.getByRole("status")).toHaveText("36 of 120");
  await expect(list).toContainText("Baseline: zero-shot");

  await openSection(page, "Overview");
  await page.getByLabel("Baseline").selectOption("cot");
  await expect(rung(page, "zero-shot")).toContainText("−20.0 significant loss");
  await expect(rung(page, "cot").getByText("Baseline")).toBeVisible();
  await page.goBack();
  await expect(page.getByLabel("Baseline")).toHaveValue("zero-shot");
});

test("a model that guesses is not dressed up", async ({ page, launch }) => {
  await launch({ model: "guesser" });
  await expectStatus(page, "finished");
  await expect(page.locator(".caveats")).toContainText(
    "Not significantly above chance.",
  );
  await expect(rung(page, "zero-shot")).toContainText("25.0% could be chance");
  await expect(
    page.locator('.chart path[fill="var(--bar-at-chance)"]'),
  ).toHaveCount(2);
});

test("filters and pages are in the URL, and Back and Forward undo them", async ({
  page,
  launch,
}) => {
  await launch(SCRIPTED_LADDER);
  await expectStatus(page, "finished");
  const list = page.getByRole("region", { name: "Questions" });
  const found = list.getByRole("status");
  const show = (name: string): Promise<void> =>
    list
      .getByRole("navigation", { name: "Show" })
      .getByRole("link", { name })
      .click();

  await openSection(page, "Questions");
  await list.getByRole("link", { name: "Next page" }).click();
  await expect(list.locator(".stem").first()).toContainText("Case 50:");
  await expectSameAfterReload(page);

  await openSection(page, "Overview");
  await rung(page, "few-shot").getByRole("link", { name: "36 fixed" }).click();
  await expect(found).toHaveText("36 of 120");
  await show("Broken");
  await expect(found).toHaveText("12 of 120");
  await show("Wrong");
  await expect(found).toHaveText("36 of 120");
  await page.goBack();
  await expect(found).toHaveText("12 of 120");
  await page.goForward();
  await expect(found).toHaveText("36 of 120");
  await show("Broken");
  await expect(page).toHaveURL(/show=broken/);

  await show("Unanswered");
  await expect(list.getByRole("cell", { name: "Unreadable" })).toHaveCount(
    12 * 4,
  );
  await list.getByRole("searchbox").fill("FEVER");
  await expect(list.locator(".stem")).toHaveText([
    /Case 0:/,
    /Case 10:/,
    /Case 20:/,
  ]);
  await expectSameAfterReload(page);

  await list.getByLabel("Topic").selectOption("step2");
  await list.getByRole("link", { name: "Clear the filters" }).click();
  await expect(found).toHaveText("120 of 120");
  await expect(list.getByRole("searchbox")).toHaveValue("");
  await show("Split vote");
  await expect(list.locator(".stem").first()).toContainText(/Case \d*[45]:/);
});

test("several benchmarks get a tab each, and MMLU its subject means", async ({
  page,
  launch,
  server,
  folder,
}) => {
  await importSubjects(server, folder);
  await launch({ benchmarks: "cases,subjects" });
  await expectStatus(page, "finished");
  const table = page.getByRole("region", { name: "Benchmarks by strategy" });
  await expect(table.getByRole("row", { name: /^cases/ })).toContainText(
    /50\.0%.*10\.0% unreadable.*70\.0%/,
  );
  await expect(
    table.getByRole("row", { name: "Mean over 2 subjects" }).getByRole("cell"),
  ).toHaveText(["50.0%", "100.0%"]);

  await page
    .getByRole("navigation", { name: "Benchmarks" })
    .getByRole("link", { name: "subjects" })
    .click();
  await expect(rung(page, "zero-shot")).toContainText("75.0%");
  await openSection(page, "Questions");
  await expect(page.locator(".stem")).toHaveCount(4);
  await expectSameAfterReload(page);
});

test("runs are listed with their scores, and can be searched", async ({
  page,
  launch,
}) => {
  await launch({ name: "First look" });
  await launch({ model: "guesser" });
  await expectStatus(page, "finished");
  await visit(page, "/");
  await expect(page.locator(".run")).toHaveText([
    /guesser.*25\.0%.*0% unanswered/,
    /First look.*70\.0%.*10\.0% unanswered/,
  ]);
  await page.getByRole("searchbox").fill("first");
  await expect(page.locator(".run")).toHaveCount(1);
  await expectSameAfterReload(page);
  await page.getByRole("searchbox").fill("nothing like it");
  await expect(page.getByText("No run matches")).toBeVisible();
});

test("cut-off and refused replies are told apart from unreadable ones", async ({
  page,
  launch,
}) => {
  await launch({ model: "fitful", strategies: "zero-shot" });
  await expectStatus(page, "finished");
  await expect(page.locator(".caveats")).toContainText(
    "Refusals. Questions that the provider refused count as wrong: 1 for zero-shot.",
  );
  await fold(page, "Replies without an answer").click();
  await expect(
    page.getByRole("table", { name: "Results, after" }).getByRole("cell"),
  ).toHaveText(["120", "12 (10.0%)", "1 (0.8%)", "1 (0.8%)", "0", "0"]);
  await rung(page, "zero-shot")
    .getByRole("link", { name: "11.7% unanswered (0.8% refused)" })
    .click();
  await expect(page.locator(".questions td")).toContainText([
    "Unreadable",
    "Cut off",
    "Refused",
  ]);
  await page.locator("td").getByRole("link", { name: "Cut off" }).click();
  const attempts = page.locator(".vote .attempt");
  await expect(attempts).toHaveCount(5);
  await expect(attempts.first()).toContainText("stopped at the length limit");
  await fold(attempts.first(), "Thinking").click();
  await expect(attempts.first().getByText("Let me see.")).toBeVisible();
});
