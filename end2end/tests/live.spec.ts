import {
  expect,
  expectStatus,
  fold,
  openSection,
  rung,
  test,
  visit,
} from "../support/fixtures.ts";
import {
  addLatency,
  clickAndConfirm,
  doubleClick,
} from "../support/interaction.ts";

test("results fill in without disturbing the reader", async ({
  page,
  launch,
  endpoint,
}) => {
  endpoint.allow(80);
  await launch();
  await expect(page.locator(".caveats")).toContainText("Partial results.");
  await expect(page.locator(".progress")).toContainText(
    /Evaluating: [1-9]\d* of 240 results/,
  );

  await fold(page, "Replies without an answer").click();
  const before = await rung(page, "few-shot").textContent();
  endpoint.allow(40);
  await expect(rung(page, "few-shot")).not.toHaveText(before ?? "");
  await expect(
    page.getByRole("table", { name: "First attempts" }),
  ).toBeVisible();

  await openSection(page, "Questions");
  const search = page.getByRole("searchbox");
  await search.fill("case");
  await expect(page).toHaveURL(/q=case/);
  const progress = await page.locator(".progress").textContent();
  endpoint.allow(40);
  await expect(page.locator(".progress")).not.toHaveText(progress ?? "");
  await page.keyboard.type(" 4");
  await expect(search).toHaveValue("case 4");
  await search.clear();
  await expect(page).not.toHaveURL(/q=/);
  await expect(page.locator(".stem")).toHaveCount(50);

  const question = page.getByRole("link", { name: "Case 49:" });
  await question.focus();
  const top = (await question.boundingBox())?.y ?? NaN;
  endpoint.allow(Infinity);
  await expectStatus(page, "finished");
  await expect(question).toBeFocused();
  expect(
    Math.abs(((await question.boundingBox())?.y ?? NaN) - top),
  ).toBeLessThan(2);
  await openSection(page, "Overview");
  await expect(rung(page, "few-shot")).toContainText("84 of 120");
});

test("a run can be paused, cancelled and resumed", async ({
  page,
  launch,
  endpoint,
}) => {
  endpoint.allow(60);
  await launch();
  await expectStatus(page, "running");
  await page.getByRole("button", { name: "Pause" }).click();
  await expectStatus(page, "paused");
  await expect(page.getByRole("button", { name: "Resume" })).toBeFocused();
  await clickAndConfirm(page.getByRole("button", { name: "Cancel" }));
  await expectStatus(page, "cancelled");
  await page.getByRole("button", { name: "Resume" }).click();
  await expectStatus(page, "running");

  await visit(page, "/");
  await expect(page.locator(".run")).toContainText(/running.*of 240 results/);
  endpoint.allow(Infinity);
  await expect(page.locator(".run")).toContainText(/finished.*84 of 120/);
});

test("Cancel needs a confirmation, and a double click does not undo it", async ({
  page,
  launch,
  endpoint,
}) => {
  endpoint.allow(10);
  await launch();
  await expectStatus(page, "running");
  await addLatency(page, 400);
  const cancel = page.getByRole("button", { name: "Cancel", exact: true });
  const dialog = page.getByRole("alertdialog");
  const confirm = dialog.getByRole("button", { name: "Cancel the run" });
  const expectStoredStatus = async (status: string): Promise<void> => {
    await visit(page);
    await expectStatus(page, status, 1000);
  };

  await doubleClick(cancel, () => confirm.hover());
  await dialog.getByRole("button", { name: "Go back" }).click();
  await expectStoredStatus("running");

  await cancel.click();
  await doubleClick(confirm, async () => {
    await expectStatus(page, "cancelled");
    await page.getByRole("button", { name: "Resume" }).hover();
  });
  await expectStoredStatus("cancelled");
});

test("a lost connection is shown, and mends itself", async ({
  page,
  launch,
  endpoint,
  server,
  expectedErrors,
}) => {
  expectedErrors.push(/net::ERR_(CONNECTION|EMPTY_RESPONSE)/);
  endpoint.allow(60);
  await launch();
  await expect(rung(page, "zero-shot")).toContainText("%");
  await server.stop();
  const warning = page.getByText("The connection to the server is lost");
  await expect(warning).toBeVisible();
  await expect(rung(page, "zero-shot")).toContainText("%");
  endpoint.allow(Infinity);
  await server.start();
  await expectStatus(page, "finished");
  await expect(warning).toBeHidden();
});

test("a run that pauses itself says why", async ({ page, launch }) => {
  await launch({ model: "rambler" });
  await expectStatus(page, "paused");
  await expect(page.locator(".notice:visible").first()).toContainText(
    /cut off/i,
  );
});

test("an open question fills in as its results arrive", async ({
  page,
  launch,
  endpoint,
}) => {
  endpoint.allow(0);
  await launch();
  await openSection(page, "Questions");
  await page.getByRole("link", { name: "Case 1:" }).click();
  const rungs = page
    .getByRole("navigation", { name: "Strategies" })
    .getByRole("link");
  await expect(rungs).toContainText(["Not yet", "Not yet"]);
  await rungs.last().focus();
  endpoint.allow(Infinity);
  await expect(rungs).toContainText(["Wrong", "Right"]);
  await expect(page.locator(".vote .read-as")).toHaveText(
    "Read as B. Remedy 1",
  );
  await expect(rungs.last()).toBeFocused();
});
