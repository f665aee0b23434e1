import type { Page } from "@playwright/test";

import { MARKUP } from "../support/banks.ts";
import {
  expect,
  expectAccessible,
  expectSameAfterReload,
  test,
  visit,
} from "../support/fixtures.ts";

/** As a German spreadsheet saves it. No key is 0 or 3, so they could count from either. */
const SAVED = [
  "\ufeffWard quiz;;;;;",
  "Question;A;B;C;Answer;Unit",
  "Which organ makes bile?;Liver;Spleen;Kidney;1;Digestion",
  "Which bone is longest?;Ulna;Femur;Rib;2;Bones",
  "Which organ makes bile?;Spleen;Liver;Kidney;2;Digestion",
  `"${MARKUP.replaceAll('"', '""')}";Yes;No;;1;Odd`,
].join("\r\n");

async function choose(page: Page, text: string): Promise<void> {
  await page.getByLabel("Scored questions").setInputFiles({
    name: "Ward Quiz.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(text),
  });
}

test("a spreadsheet is previewed, settled, imported and browsed", async ({
  page,
}) => {
  await visit(page, "/benchmarks");
  await page.getByRole("link", { name: "Import questions" }).click();
  const importButton = page.getByRole("button", { name: "Import" });

  await choose(page, "Question;A;B;Answer\nFirst?;Yes;No;A\nNo key?;Yes;No;");
  await expect(page.getByText(/line 3: /)).toBeVisible();
  await expect(importButton).toBeDisabled();

  await choose(page, SAVED);
  await expect(page.getByText(/line 3: /)).toHaveCount(0);
  await expect(importButton).toBeDisabled();
  await expectAccessible(page);
  await page.locator(".answers button", { hasText: "Liver" }).click();
  await expect(page.locator(".key .option").first()).toHaveText("A Liver");
  await expect(page.getByText("1 duplicate.")).toBeVisible();

  await page.getByLabel("Unit").selectOption("Topic");
  await page.getByLabel("Examples come from").selectOption("The bank cases");
  await expect(page.getByRole("definition")).toHaveText(["4", "40"]);
  await expectSameAfterReload(page);
  await expectAccessible(page);
  await importButton.click();

  await expect(page).toHaveURL("/benchmarks/ward-quiz");
  await expect(page.locator(".bank-question")).toHaveCount(4);
  await expect(page.getByRole("main")).toContainText(MARKUP);
  await page.getByLabel("Topic").selectOption("Digestion");
  await expect(page.locator(".bank-question")).toHaveCount(2);
  await page.getByLabel("Part").selectOption("pool");
  await page.getByRole("searchbox").fill("case 1007");
  await expect(page.locator(".key .option")).toHaveText(["D Remedy 1007"]);
  await expectSameAfterReload(page);

  await page.getByRole("main").getByRole("link", { name: "New run" }).click();
  await expect(page.locator(".pick:has(:checked)").first()).toContainText(
    "ward-quiz",
  );
});
