import {
  expect,
  expectAccessible,
  expectStatus,
  test,
  visit,
} from "../support/fixtures.ts";
import { addLatency, doubleClick } from "../support/interaction.ts";

test("a leaderboard link still opens after its runs are archived or deleted", async ({
  page,
  launch,
}) => {
  for (const limit of ["5", "6"]) {
    await launch({ limit, strategies: "zero-shot" });
    await expectStatus(page, "finished");
  }
  await visit(page, "/runs/1?open=labels");
  await addLatency(page, 400);
  const archived = page.getByText("This run is archived");
  await doubleClick(
    page.getByRole("button", { name: "Archive this run" }),
    () => expect(archived).toBeVisible(),
  );
  const link = "/leaderboard?benchmark=cases&board=v1-test-5";
  await visit(page, link);
  await expect(page.getByText("may have been archived")).toBeVisible();
  await expect(page.locator(".standing-runs a")).toHaveText(["#2, seed 0"]);

  await expect(await page.request.delete("/api/v1/runs/2?confirm=2")).toBeOK();
  await visit(page, link);
  await expect(page.getByText("No scores yet")).toBeVisible();

  await visit(page, "/runs/1?open=labels");
  await page.getByRole("button", { name: "Restore this run" }).click();
  await expect(archived).toBeHidden();
  await visit(page, link);
  await expect(page.locator(".standing-runs a")).toHaveText(["#1, seed 0"]);
  await expect(page.getByText("may have been archived")).toBeHidden();
  await page.getByRole("link", { name: "Compare", exact: true }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Compare");
});

test("a run that was parsed again does not link to its deleted source", async ({
  page,
  launch,
  server,
}) => {
  await launch({ limit: "2" });
  await expectStatus(page, "finished");
  await server.command("reparse", "1");
  await visit(page, "/runs/2");
  const source = page.getByRole("link", { name: "run 1" });
  await expect(source).toBeVisible();
  await server.command("runs", "delete", "1", "--confirm", "1");
  await visit(page);
  await expect(page.getByText("run 1 (deleted)")).toBeVisible();
  await expect(source).toHaveCount(0);
});

test("the list of runs keeps its page on going back, and finds a run by its number", async ({
  page,
  server,
  endpoint,
}) => {
  const seeds = Array.from({ length: 21 }, (_, seed) => seed).join(",");
  const options = `--model scripted --endpoint ${endpoint.url} --benchmark cases --strategy zero-shot --limit 1 --seeds ${seeds}`;
  await server.command("eval", ...options.split(" "));
  await visit(page, "/");
  await addLatency(page, 400);
  await page.getByRole("link", { name: "Next page" }).click();
  const pager = page.getByRole("navigation", { name: "Pages" });
  const navigation = page.getByRole("navigation", { name: "Main" });
  for (const goBack of [
    () => page.goBack(),
    () => navigation.getByRole("link", { name: "Runs" }).click(),
  ]) {
    await expect(pager).toContainText("Page 2 of");
    await page.locator(".run-name a").first().click();
    await expectStatus(page, "finished");
    await goBack();
  }
  await expect(pager).toContainText("Page 2 of");
  await page.getByRole("searchbox").fill("#1");
  await expect(page.locator(".run .serial")).toHaveText(["#1"]);
});

test("a bank keeps its page on going back, and finds a question by its number", async ({
  page,
}) => {
  await visit(page, "/benchmarks/cases");
  await addLatency(page, 400);
  await page.getByRole("link", { name: "Next page" }).click();
  const questions = page.locator(".bank-question");
  await expect(questions.first()).toContainText("Case 25:");
  await page.getByRole("main").getByRole("link", { name: "New run" }).click();
  await expect(page.getByLabel("Sample size")).toBeVisible();
  await page.goBack();
  await expect(questions.first()).toContainText("Case 25:");
  await page.getByRole("searchbox").fill("#17");
  await expect(questions).toHaveText([/Question #17.*Case 17:/]);
});

test("the import table needs no sideways scrolling on a phone", async ({
  page,
}) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await visit(page, "/import");
  await page.getByLabel("Scored questions").setInputFiles({
    name: "quiz.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(
      "Question,A,B,Answer,a_long_column_name_without_any_spaces\nWhich organ makes bile?,Liver,Spleen,A,x",
    ),
  });
  const table = page.getByRole("group", { name: "Columns" });
  await expect(table).toContainText("Which organ makes bile?");
  expect(await table.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(
    0,
  );
  await expectAccessible(page);
});
