import { Endpoint } from "../support/endpoint.ts";
import { expect, test } from "../support/fixtures.ts";

const getText = (asked: unknown): string => JSON.stringify(asked);

test("a rejected question is named, and can be recorded as blocked", async ({
  page,
  launch,
}) => {
  const endpoint = new Endpoint((asked) =>
    getText(asked).includes("Case 17:") ? { status: 400 } : undefined,
  );
  await endpoint.start();
  await launch({ strategies: "zero-shot", "model.endpoint": endpoint.url });
  await expect(page.getByText("question #17 of cases.")).toBeVisible();

  await page.getByRole("button", { name: "Record as blocked" }).dblclick();
  const dialog = page.getByRole("dialog").or(page.getByRole("alertdialog"));
  await expect(dialog).toContainText("record 1 question as blocked");
  await dialog.getByRole("button", { name: "Record as blocked" }).click();
  await expect(page.locator(".run-head")).toContainText(/finished/i);
  await expect(
    page.getByRole("button", { name: "Record as blocked" }),
  ).toHaveCount(0);
  endpoint.stop();
});

test("a probe's failed questions can be asked again", async ({
  page,
  server,
  launch,
}) => {
  let isRejecting = true;
  const endpoint = new Endpoint((asked) => {
    if (!getText(asked).includes("How confident")) return undefined;
    return isRejecting && getText(asked).includes("Case 17:")
      ? { status: 400 }
      : { message: { content: "4" }, finish_reason: "stop" };
  });
  await endpoint.start();
  await launch({ strategies: "zero-shot", "model.endpoint": endpoint.url });
  await expect(page.locator(".run-head")).toContainText(/finished/i);
  await server.command("probe", "1", "confidence");

  isRejecting = false;
  await page.goto("/runs/1/analyses?analysis=confidence");
  await page.waitForLoadState("networkidle");
  const retry = page.getByRole("button", { name: "Ask 1 question again" });
  await retry.dblclick();
  await expect(retry).toHaveCount(0);
  await expect(page.locator(".step")).toHaveCount(0);
  const probe = await page.request.get("/api/v1/runs/1/probes/confidence");
  expect(await probe.json()).toMatchObject({ status: "finished", failed: 0 });
  endpoint.stop();
});
