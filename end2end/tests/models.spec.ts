import {
  expect,
  expectAccessible,
  expectStatus,
  fold,
  pressLaunch,
  test,
  visit,
} from "../support/fixtures.ts";
import { clickAndConfirm } from "../support/interaction.ts";

test("a registered endpoint is tested, run under a cap, and reused", async ({
  page,
  endpoint,
}) => {
  await visit(page, "/models");
  await page.getByLabel("Short name").fill("ours");
  await page.getByLabel("Model", { exact: true }).fill("guesser");
  await page.getByLabel("Endpoint").fill(endpoint.url);
  await page.getByLabel("API key variable").fill("UNSET_API_KEY");
  await page.getByRole("button", { name: "Test the connection" }).click();
  await expect(page.getByText("UNSET_API_KEY is not set")).toBeVisible();
  await page.getByLabel("API key variable").clear();
  await page.getByLabel("Revision").fill("v1");
  await page.getByLabel("Input price").fill("100");
  await page.getByLabel("Output price").fill("500");
  await page.getByRole("button", { name: "Save" }).click();

  const entry = page.locator(".entries > li");
  await entry.getByRole("button", { name: "Test" }).click();
  await expect(entry).toContainText("Answer: A. Liver");
  await expectAccessible(page);

  await entry.getByRole("link", { name: "New run" }).click();
  for (const name of ["cot", "knn-cot", "ensemble", "few-shot"])
    await page
      .getByRole("checkbox", { name: new RegExp(`^${name} `) })
      .uncheck();
  await fold(page, "Reuse and spending").click();
  await page.getByLabel("Spending cap").fill("0.5");
  await expect(page.locator(".figures")).toContainText("Cost");
  await pressLaunch(page);

  await expectStatus(page, "paused");
  await expect(page.getByText("spending cap of 0.50 USD")).toBeVisible();
  await page.getByLabel("New spending cap").fill("2");
  await page.getByRole("button", { name: "Resume with this cap" }).click();
  await expectStatus(page, "finished");
  await expect(page.locator(".usage")).toHaveText(
    "30 generations · 3,000 tokens in, 600 out · cost 0.60 USD",
  );

  await page.getByRole("link", { name: "Clone" }).click();
  await page.getByLabel("Runs", { exact: true }).fill("2");
  await page.getByRole("button", { name: "Launch 2 runs" }).click();
  await expectStatus(page, "finished");
  await expect(page.locator(".usage")).toHaveText(
    "30 reused from earlier runs",
  );
  await visit(page, "/runs/3");
  await expectStatus(page, "finished");
  await expect(
    page.getByRole("region", { name: "Across seeds" }).getByRole("link"),
  ).toHaveText(["Seed 0", "Seed 1"]);

  await visit(page, "/models");
  await clickAndConfirm(entry.getByRole("button", { name: "Remove" }));
  await expect(page.getByText("No model is registered yet")).toBeVisible();
});

test("the form says when questions will leave this machine", async ({
  page,
  openForm,
}) => {
  const warning = page.getByText("Questions will leave this machine");
  await openForm();
  await expect(page.locator(".figures")).toBeVisible();
  await expect(warning).toBeHidden();
  // A preview sends nothing to an endpoint.
  await openForm({ "model.endpoint": "https://models.example/v1" });
  await expect(warning).toContainText("models.example");
});
