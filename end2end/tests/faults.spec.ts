import type { Request } from "@playwright/test";

import {
  expect,
  expectStatus,
  openSection,
  rung,
  test,
} from "../support/fixtures.ts";

const LOST = "The connection to the server is lost";

test("a network that goes silent is noticed", async ({
  page,
  launch,
  endpoint,
}) => {
  test.slow();
  endpoint.allow(60);
  await launch();
  await expect(rung(page, "zero-shot")).toContainText("%");
  let isSilent = true;
  await page.route("**/ui/**", async (route) => {
    if (!isSilent) await route.continue();
  });
  await expect(page.getByText(LOST)).toBeVisible({ timeout: 60_000 });
  await expect(rung(page, "zero-shot")).toContainText("%");
  isSilent = false;
  endpoint.allow(Infinity);
  await expect(page.getByText(LOST)).toBeHidden({ timeout: 60_000 });
  await expectStatus(page, "finished");
});

test("a click while offline says that it did nothing", async ({
  page,
  launch,
  endpoint,
  expectedErrors,
}) => {
  expectedErrors.push(/net::ERR_INTERNET_DISCONNECTED/);
  endpoint.allow(60);
  await launch();
  await expectStatus(page, "running");
  await openSection(page, "Analyses");
  // The page and its analysis ask apart. Once both have failed twice, it is still said once.
  const failures = ["run", "analysis"].map(async (call) => {
    const isCall = (request: Request) => request.url().endsWith(`/ui/${call}`);
    await page.waitForEvent("requestfailed", isCall);
    await page.waitForEvent("requestfailed", isCall);
  });
  await page.context().setOffline(true);
  await Promise.all(failures);
  await expect(page.getByText(LOST)).toHaveCount(1);
  await page.getByRole("button", { name: "Pause" }).click();
  await expect(page.getByText(LOST)).toHaveCount(2);
  await page.context().setOffline(false);
  await expect(page.locator(".offline")).toBeHidden();
  await expectStatus(page, "running");
  await page.getByRole("button", { name: "Pause" }).click();
  await expectStatus(page, "paused");
  await expect(page.getByText(LOST)).toHaveCount(0);
});
