// The mechanisms that all pages share: the repeat guard, confirmations and menus.
import { setTimeout as sleep } from "node:timers/promises";

import {
  expect,
  expectAccessibleEverywhere,
  expectStatus,
  test,
  visit,
} from "../support/fixtures.ts";
import {
  addLatency,
  doubleClick,
  recordCalls,
} from "../support/interaction.ts";

for (const latency of [0, 400]) {
  test(`a double click or a repeated Enter on Pause does not resume, with ${latency} ms of latency`, async ({
    page,
    launch,
    endpoint,
  }) => {
    endpoint.allow(10);
    await launch();
    await expectStatus(page, "running");
    await addLatency(page, latency);
    const commands = recordCalls(page, "command");

    await doubleClick(page.getByRole("button", { name: "Pause" }), () =>
      expectStatus(page, "paused"),
    );
    await page.keyboard.down("Enter");
    await expectStatus(page, "running");
    // A second `down` without `up` is an auto-repeat.
    await page.keyboard.down("Enter");
    await page.keyboard.up("Enter");
    await page.keyboard.press("Enter");
    await sleep(1000);
    expect(commands).toEqual([
      expect.stringContaining("Pause"),
      expect.stringContaining("Resume"),
    ]);
    await page.keyboard.press("Enter");
    await expectStatus(page, "paused");
  });

  test(`only a deliberate confirmation deletes, and only one comment, with ${latency} ms of latency`, async ({
    page,
    launch,
  }) => {
    await launch();
    await expectStatus(page, "finished");
    await visit(page, "/runs/1/questions/1");
    const comments = page.getByRole("log", { name: "Comments" });
    for (const text of ["first", "second"]) {
      await page.getByLabel("Your comment").fill(text);
      await page.keyboard.press("Control+Enter");
      await expect(comments).toContainText(text);
    }
    await addLatency(page, latency);
    const edits = recordCalls(page, "review-edit");
    const deleteButton = comments.getByRole("button", { name: "Delete" });
    const dialog = page.getByRole("alertdialog");
    const confirmButton = dialog.getByRole("button", { name: "Delete" });

    await doubleClick(deleteButton.first(), () => confirmButton.hover());
    await expect(dialog).toContainText("Delete this comment?");
    await expectAccessibleEverywhere(page);
    await page.keyboard.press("Escape");
    await expect(dialog).toHaveCount(0);
    await expect(deleteButton.first()).toBeFocused();
    await page.keyboard.press("Enter");
    await expect(dialog.getByRole("button", { name: "Go back" })).toBeFocused();
    expect(edits).toEqual([]);

    await doubleClick(confirmButton, async () => {
      await expect(comments.locator(".remark")).toHaveText(["second"]);
      await deleteButton.hover();
    });
    await sleep(500);
    await expect(dialog).toHaveCount(0);
    expect(edits).toHaveLength(1);
  });
}

test("a menu stays on a phone's screen, and closes on Escape or a click outside", async ({
  page,
  launch,
}) => {
  await launch();
  await expectStatus(page, "finished");
  const menuButton = page.locator("summary", { hasText: "Export" });
  const item = page.getByRole("link", { name: "Results as CSV" });
  for (const width of [320, 390, 480]) {
    await page.setViewportSize({ width, height: 800 });
    await menuButton.click();
    await item.scrollIntoViewIfNeeded();
    await expect(item).toBeInViewport({ ratio: 0.99 });
    await page.keyboard.press("Escape");
    await expect(item).toBeHidden();
    await expect(menuButton).toBeFocused();
  }
  await menuButton.dblclick();
  await expect(item).toBeVisible();
  await page.locator("footer").click();
  await expect(item).toBeHidden();
});
