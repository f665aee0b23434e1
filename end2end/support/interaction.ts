import { setTimeout as sleep } from "node:timers/promises";

import type { Locator, Page } from "@playwright/test";

/** Delays each later call from the page to the server by `milliseconds`. */
export async function addLatency(
  page: Page,
  milliseconds: number,
): Promise<void> {
  await page.route(/\/(ui|api)\//, async (route) => {
    await sleep(milliseconds);
    await route.fallback();
  });
}

/**
 * Double-clicks at the position of `target`. The second click waits for `betweenClicks`, so it
 * hits whatever is at that position by then.
 */
export async function doubleClick(
  target: Locator,
  betweenClicks: () => Promise<unknown> = () => sleep(100),
): Promise<void> {
  await target.click();
  await betweenClicks();
  const { mouse } = target.page();
  await mouse.down({ clickCount: 2 });
  await mouse.up({ clickCount: 2 });
}

/** Clicks a `ConfirmButton`, then the confirming button of its dialog. */
export async function clickAndConfirm(button: Locator): Promise<void> {
  await button.click();
  await button.page().getByRole("alertdialog").locator(".danger").click();
}

/** Returns a list that collects the bodies of the page's later calls to `endpoint`. */
export function recordCalls(page: Page, endpoint: string): string[] {
  const bodies: string[] = [];
  page.on("request", (request) => {
    if (request.url().endsWith(`/ui/${endpoint}`))
      bodies.push(request.postData() ?? "");
  });
  return bodies;
}
