import { writeFile } from "node:fs/promises";
import path from "node:path";

import type { Locator, Page } from "@playwright/test";

import { MARKUP } from "../support/banks.ts";
import {
  SCRIPTED_LADDER,
  expect,
  expectAccessibleEverywhere,
  expectStatus,
  fold,
  openSection,
  share,
  test,
  visit,
} from "../support/fixtures.ts";
import { clickAndConfirm } from "../support/interaction.ts";

function comments(page: Page): Locator {
  return page.getByRole("log", { name: "Comments" });
}

function scores(page: Page, strategy: string): Locator {
  return page
    .getByRole("group", { name: "Official and reviewed accuracy" })
    .getByRole("row", { name: strategy })
    .getByRole("cell");
}

/** Waits for the queue to show this question, then presses the keys. */
async function review(page: Page, row: number, keys: string[]): Promise<void> {
  await expect(
    page.getByRole("link", { name: `Question #${row}`, exact: true }),
  ).toBeVisible();
  await expect(
    page.getByRole("region", { name: "Failure tags" }),
  ).toBeVisible();
  for (const key of keys) await page.keyboard.press(key);
}

test("a comment appears live, as text, and leaves the other's typing alone", async ({
  page,
  launch,
  join,
}) => {
  await launch(SCRIPTED_LADDER);
  await expectStatus(page, "finished");
  const reviewer = await join("reviewer-1", "reviewer");
  for (const url of ["/runs/1/review", "/runs/1/questions/5?vote=2"]) {
    await visit(page, url);
    await visit(reviewer, url);
    await page.getByLabel("Your comment").pressSequentially("just a dra");
    if (url.includes("vote"))
      await reviewer.getByLabel("About shuffled, vote 2").check();
    await reviewer.getByLabel("Your comment").fill(MARKUP);
    await reviewer.keyboard.press("Control+Enter");
    await expect(comments(page).locator(".remark")).toHaveText(MARKUP);
    await expect(reviewer.getByLabel("Your comment")).toHaveValue("");
    await page.keyboard.type("ft");
    await expect(page.getByLabel("Your comment")).toHaveValue("just a draft");
  }
  await expect(comments(page).getByRole("link")).toHaveText("shuffled, vote 2");
  await page.getByRole("button", { name: "Comment", exact: true }).click();
  await expect(comments(reviewer).getByRole("listitem")).toHaveCount(2);
  await clickAndConfirm(
    comments(reviewer).getByRole("button", { name: "Delete" }),
  );
  await expect(comments(page).locator(".remark")).toHaveText(["just a draft"]);
});

test("two people work through a queue by keyboard, and the run charts their tags", async ({
  page,
  launch,
  join,
}) => {
  await launch();
  await expectStatus(page, "finished");
  const queue = "/runs/1/review/queue?show=broken&q=fever";
  await visit(page, queue);
  await review(page, 4, ["j"]);
  await review(page, 14, ["1", "2", "2", "Enter"]);
  await review(page, 24, ["n"]);
  await review(page, 4, ["c", "1", "j", "Control+Enter"]);
  await expect(comments(page).locator(".remark")).toHaveText("1j");
  await review(page, 4, ["Escape", "f", "ArrowRight", "ArrowRight", "Enter"]);
  await expect(page.getByRole("list", { name: "Flags" })).toContainText(
    "Incomplete",
  );
  await review(page, 4, ["Escape", "3"]);
  await expect(page.getByText("You have reviewed 2 of 3")).toBeVisible();
  await expectAccessibleEverywhere(page);
  await page.keyboard.press("Enter");
  await expect(page.getByText("You are done, with 3 questions")).toBeVisible();

  const reviewer = await join("reviewer-1", "reviewer");
  await visit(reviewer, queue);
  await review(reviewer, 4, ["3"]);
  await expect(reviewer.getByRole("list", { name: "Reviews" })).toBeEmpty();
  await reviewer.keyboard.press("n");
  await review(reviewer, 14, ["2", "Enter"]);
  await review(reviewer, 24, []);
  await fold(reviewer, "Progress and agreement").click();
  await expect(
    reviewer.getByRole("row", { name: "All tags identical" }).getByRole("cell"),
  ).toHaveText(["50.0%", "0.20"]);

  await visit(page, "/runs/1/review");
  await page.getByRole("link", { name: "Misread question 1" }).click();
  await expect(page.locator("#questions a.stem")).toHaveText([/Case 4:/]);
});

test("a ruling on a flag shows in a second run, and to a visitor without names", async ({
  page,
  launch,
  join,
  outsider,
}) => {
  await launch();
  await expectStatus(page, "finished");
  const reviewer = await join("reviewer-1", "reviewer");
  await visit(reviewer, "/runs/1/questions/1");
  await reviewer.getByLabel("Knowledge").check();
  await reviewer.getByRole("button", { name: "Save the tags" }).click();
  await expect(reviewer.getByText("Reviewed by you")).toBeVisible();
  await expect(fold(reviewer, "Rule on")).toHaveCount(0);
  await fold(reviewer, "Flag this question").click();
  await reviewer.getByRole("checkbox", { name: "A", exact: true }).check();
  await reviewer.getByLabel("Reason", { exact: true }).fill(MARKUP);
  await reviewer.getByRole("button", { name: "Flag", exact: true }).click();
  await expect(reviewer.getByText("has 1 open flag")).toBeVisible();

  await visit(page, "/flags");
  await expect(page.locator(".remark")).toHaveText(MARKUP);
  await page.getByRole("button", { name: "Rule", exact: true }).click();
  await expect(page.getByText("No open flag matches")).toBeVisible();
  await expect(reviewer.getByText("Ruling: The key is A")).toBeVisible();
  await expectAccessibleEverywhere(reviewer);

  await launch({ strategies: "zero-shot" });
  await expectStatus(page, "finished");
  await openSection(page, "Review");
  const expected = ["50.0% 60 of 120", "50.8% 61 of 120", "42.0 to 59.6"];
  await expect(scores(page, "zero-shot")).toHaveText(expected);
  await visit(outsider, await share(page));
  await expect(scores(outsider, "zero-shot")).toHaveText(expected);
  await fold(outsider, "History of rulings").click();
  await outsider.getByRole("link", { name: "#1", exact: true }).click();
  await expect(outsider.getByRole("list", { name: "Flags" })).toContainText(
    "Miskeyed, proposing A",
  );
  await expect(outsider.getByRole("main")).not.toContainText(
    /owner|reviewer-1|onerror|in run 1/,
  );
  await expect(outsider.getByRole("main").getByRole("button")).toHaveCount(0);

  await visit(page, "/runs/1/review?open=rulings");
  await expect(page.locator("#review")).toContainText(/The key is A.*owner/s);
  await expectAccessibleEverywhere(page);

  await visit(page, "/runs/1/questions/2");
  await visit(outsider, await share(page));
  await expect(outsider.getByText("Nobody has flagged")).toBeVisible();
  await expect(
    outsider.getByRole("navigation", { name: /Breadcrumb|Questions/ }),
  ).toHaveCount(0);
});

test("imported flags keep their credit, and are ruled on in bulk", async ({
  page,
  folder,
}) => {
  const file = path.join(folder, "audit.csv");
  const rows = Array.from({ length: 21 }, (_, row) => `${row};incomplete`);
  await writeFile(file, ["row;kind", ...rows].join("\r\n"));
  await visit(page, "/flags?open=import,bulk");
  await page.getByLabel("File of flags").setInputFiles(file);
  await page.getByLabel("Benchmark", { exact: true }).selectOption("cases");
  await page.getByLabel("Credit and licence").fill("The audit, CC0");
  await expect(page.getByText("ready to import")).toBeVisible();
  await page.getByRole("button", { name: "Import", exact: true }).click();
  await expect(page.getByText("Added 21 new flags")).toBeVisible();
  await page.getByRole("link", { name: "Next page" }).click();
  await expect(page.locator(".credit")).toHaveText(["The audit, CC0"]);
  await expectAccessibleEverywhere(page);

  await page.getByLabel("Source", { exact: true }).selectOption("audit.csv");
  await clickAndConfirm(
    page.getByRole("button", { name: "Rule on 21 questions" }),
  );
  await expect(page.getByText("Ruled on 21 questions.")).toBeVisible();
  await page.getByRole("link", { name: "Ruled on" }).click();
  await expect(page.getByText("in force", { exact: true })).toHaveCount(20);
});
