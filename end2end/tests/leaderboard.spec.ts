import {
  expect,
  expectAccessibleEverywhere,
  expectSameAfterReload,
  expectStatus,
  fold,
  test,
  visit,
} from "../support/fixtures.ts";

test("the leaderboard ranks full runs, with samples apart", async ({
  page,
  launch,
}) => {
  await visit(page, "/leaderboard");
  await expect(page.getByText("No scores yet")).toBeVisible();
  const runs: Record<string, string>[] = [
    { model: "guesser", strategies: "zero-shot" },
    { name: "First look" },
    { seed: "1" },
    { limit: "20" },
  ];
  for (const fields of runs) {
    await launch({ ...fields, "model.revision": "v1" });
    await expectStatus(page, "finished");
  }

  await page.getByRole("link", { name: "Leaderboard" }).click();
  const standings = page.locator("li.standing");
  await expect(standings).toHaveText([
    /^1scripted.*few-shot.*70\.0%.*5 random examples.*standard profile · 120 questions · 10\.0% unanswered.*The mean of 2 runs.*The best of 2 protocols.*#2 First look, seed 0.*#3, seed 1/,
    /^2guesser.*could be chance.*25\.0%.*18\.1 to 33\.4/,
  ]);
  const width = async (index: number): Promise<number> =>
    (await standings.nth(index).locator("rect").boundingBox())?.width ?? NaN;
  expect((await width(0)) / (await width(1))).toBeCloseTo(70 / 25, 2);

  await page.getByLabel("Strategy").selectOption("Every strategy");
  await expect(standings).toHaveCount(3);
  await expectAccessibleEverywhere(page);
  await page
    .getByLabel("Questions")
    .selectOption("Samples of 20 questions from the test set (1 run)");
  await expect(page.locator(".caveats")).toContainText("not benchmark scores");
  await expect(standings).toHaveText([/#4, seed 0/, /#4, seed 0/]);
  await expectSameAfterReload(page);
  await standings.first().getByRole("link").click();
  await expect(page).toHaveURL("/runs/4?benchmark=cases");
});

test("runs are named, tagged, picked, archived and deleted", async ({
  page,
  launch,
  join,
}) => {
  for (const model of ["guesser", "scripted"]) {
    await launch({ model, strategies: "zero-shot" });
    await expectStatus(page, "finished");
  }
  await fold(page, "Name, tag or archive").click();
  await page.getByLabel("Name", { exact: true }).fill("<b>Baseline</b>");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(
    "<b>Baseline</b>",
  );
  const addTags = async (tags: string): Promise<void> => {
    await page.getByLabel("New tags").fill(tags);
    await page.keyboard.press("Enter");
  };
  await addTags("a/b");
  await expect(page.getByText("cannot name a tag")).toBeVisible();
  await addTags("Paper, draft v2");
  await page.getByRole("button", { name: "Remove the tag draft" }).click();
  await expect(page.locator("a.run-tag")).toHaveText(["paper", "v2"]);
  await expectAccessibleEverywhere(page);

  await page.getByRole("link", { name: "paper", exact: true }).click();
  const rows = page.locator(".run");
  await expect(rows).toHaveText([/Baseline/]);
  await page.getByLabel("Pick run 2").check();
  await page.getByLabel("Tag", { exact: true }).selectOption("Any tag");
  await page.getByLabel("Pick run 1").check();
  await expect(
    page.getByRole("link", { name: "Compare #2 with #1" }),
  ).toHaveAttribute("href", "/compare?a=2&b=1");
  await expectSameAfterReload(page);
  await expectAccessibleEverywhere(page);

  const reviewer = await join("reviewer-1", "reviewer");
  await visit(reviewer, "/");
  await expect(reviewer.locator(".run")).toHaveCount(2);
  await expect(reviewer.getByRole("link", { name: "New run" })).toHaveCount(0);
  await visit(reviewer, "/runs/2");
  await expect(reviewer.locator("a.run-tag")).toHaveCount(2);
  await expect(fold(reviewer, "Name, tag or archive")).toHaveCount(0);

  const member = await join("member-1", "member");
  await visit(member, "/runs/1?open=labels");
  await member.getByRole("button", { name: "Archive this run" }).click();
  await expect(member.getByText("This run is archived")).toBeVisible();
  await expect(member.getByText("Delete for good")).toHaveCount(0);

  await expect(rows).toHaveText([/Baseline/], { timeout: 15_000 });
  await page.getByLabel("Archive").selectOption("Archived (1)");
  await rows.getByRole("link", { name: "guesser" }).click();
  await fold(page, "Name, tag or archive").click();
  await page.getByRole("button", { name: "Delete for good" }).click();
  await expect(page.getByText("Deleting cannot be undone")).toBeVisible();
  await page.getByLabel("Type 1 to delete this run").fill("1");
  await page.getByRole("button", { name: "Delete for good" }).click();
  await expect(page).toHaveURL("/");
  await expect(page.getByLabel("Archive")).toContainText("Archived (0)");
});
