import {
  SCRIPTED_LADDER,
  expect,
  expectSameAfterReload,
  expectStatus,
  fold,
  openSection,
  test,
  visit,
} from "../support/fixtures.ts";

test.beforeEach(async ({ page, launch }) => {
  await launch(SCRIPTED_LADDER);
  await expectStatus(page, "finished");
});

test("a vote is read down to its prompt and its parsed span", async ({
  page,
}) => {
  await openSection(page, "Questions");
  await page.getByRole("link", { name: "Case 1:" }).click();
  await expect(
    page.getByRole("navigation", { name: "Strategies" }).getByRole("link"),
  ).toHaveText([
    /zero-shot.*Wrong.*A Rest/s,
    /few-shot.*Right.*B Remedy 1/s,
    /cot.*Right.*B Remedy 1/s,
    /shuffled.*Right.*3 of 3 votes.*B Remedy 1/s,
  ]);

  const vote = page.locator(".vote");
  for (const number of [1, 2, 3]) {
    await page.getByRole("link", { name: `Vote ${number}` }).click();
    await expect(
      page.getByRole("link", { name: `Vote ${number}` }),
    ).toHaveAttribute("aria-current");
    if (number === 1) await fold(vote, "Exact prompt").click();
    const chosen = vote.getByRole("row", { name: "chosen" });
    await expect(chosen).toContainText("Remedy 1originally B");
    const shown = await chosen.locator(".letter").innerText();
    await expect(vote.locator("details[open] .verbatim")).toContainText(
      `${shown}. Remedy 1\n`,
    );
    await expect(vote.locator("mark")).toHaveText(
      new RegExp(`^(Answer: )?${shown}\\b`),
    );
    await expect(vote.locator(".read-as")).toHaveText(
      shown === "B"
        ? "Read as B. Remedy 1"
        : `Read as the shown ${shown}, which is originally B. Remedy 1`,
    );
  }

  const example = page.locator(".example").first();
  await fold(example, "Full example").click();
  await expect(example).toContainText("Teacher's attempt 1 Accepted");
  await fold(example, "Exact prompt").click();
  await expect(example).toContainText("You are a medical expert");
  await expectSameAfterReload(page);
});

test("every attempt at a reply is shown", async ({ page }) => {
  await visit(page, "/runs/1/questions/6?rung=zero-shot");
  await expect(page.locator(".vote .attempt")).toHaveText([
    /Unreadable.*No option was read.*greedy/s,
    /Right.*Read as C\. Remedy 6.*temperature 0\.8/s,
  ]);
});

test("the arrow keys walk the filtered list, and Back returns to its place", async ({
  page,
}) => {
  await visit(page, "/runs/1/questions?show=broken&strategy=few-shot");
  const link = page.getByRole("link", { name: "Case 94:" });
  await link.click();
  const title = page.getByRole("heading", { level: 1 });
  await expect(title).toHaveText("Question #94");
  await expect(
    page.getByRole("heading", { level: 2, name: "few-shot" }),
  ).toBeVisible();
  await page.goBack();
  await expect(link).toBeInViewport();
  await page.goForward();
  await expect(title).toHaveText("Question #94");

  for (const [key, row] of [
    ["ArrowRight", 104],
    ["j", 114],
    ["ArrowRight", 114],
    ["ArrowLeft", 104],
  ] as const) {
    await page.keyboard.press(key);
    await expect(title).toHaveText(`Question #${row}`);
  }
  await expect(page.getByText("11 of 12")).toBeVisible();
  await expectSameAfterReload(page);
  await page.getByRole("link", { name: "Questions of cases" }).click();
  await expect(page.getByText("12 of 120", { exact: true })).toBeInViewport();
});
