import { setTimeout as sleep } from "node:timers/promises";

import type { Locator, Page } from "@playwright/test";

import { MARKUP } from "../support/banks.ts";
import {
  PASSWORD,
  SCRIPTED_LADDER,
  expect,
  expectStatus,
  test,
  visit,
} from "../support/fixtures.ts";
import {
  addLatency,
  clickAndConfirm,
  doubleClick,
  recordCalls,
} from "../support/interaction.ts";

const QUESTION_URL = "/runs/1/questions/1?open=flag,rule";

function getForm(page: Page, button: "Flag" | "Rule"): Locator {
  return page.locator("form").filter({
    has: page.getByRole("button", { name: button, exact: true }),
  });
}

async function writeDrafts(page: Page): Promise<void> {
  await page.getByLabel("Your comment").fill(MARKUP);
  await page.getByLabel("About shuffled, vote 1").check();
  await page.getByLabel("Knowledge").check();
  for (const name of ["Flag", "Rule"] as const) {
    await getForm(page, name).getByLabel("C", { exact: true }).check();
    await getForm(page, name).getByLabel("Reason").fill(`${name} reason`);
  }
}

async function expectDrafts(page: Page, checked: boolean): Promise<void> {
  await expect(page.getByLabel("Your comment")).toHaveValue(
    checked ? MARKUP : "",
  );
  await expect(page.getByLabel("About shuffled, vote 1")).toBeChecked({
    checked,
  });
  await expect(page.getByLabel("Knowledge")).toBeChecked({ checked });
  for (const name of ["Flag", "Rule"] as const) {
    const form = getForm(page, name);
    await expect(form.getByLabel("C", { exact: true })).toBeChecked({
      checked,
    });
    await expect(form.getByLabel("Reason")).toHaveValue(
      checked ? `${name} reason` : "",
    );
  }
}

test.beforeEach(async ({ page, launch }) => {
  await launch({ ...SCRIPTED_LADDER, strategies: "s1" });
  await expectStatus(page, "finished");
  await visit(page, QUESTION_URL);
});

for (const latency of [0, 400]) {
  test(`drafts survive navigation and a reload, with ${latency} ms of latency`, async ({
    page,
  }) => {
    await addLatency(page, latency);
    await writeDrafts(page);
    await page.getByRole("link", { name: "Vote 2" }).click();
    await expect(page.getByLabel("Knowledge")).not.toBeChecked();
    await page.getByRole("link", { name: "Vote 1" }).click();
    await expectDrafts(page, true);
    await doubleClick(page.getByRole("link", { name: "Next" }));
    await expect(page.getByRole("heading", { level: 1 })).toHaveText(
      "Question #2",
    );
    await expectDrafts(page, false);
    await page.goBack();
    await expectDrafts(page, true);
    await visit(page);
    await expectDrafts(page, true);

    // The page changes before the response arrives.
    await page.getByRole("button", { name: "Comment", exact: true }).click();
    await page.getByRole("link", { name: "Flags", exact: true }).click();
    await expect(page.getByText("No open flag matches")).toBeVisible();
    await page.goBack();
    await expect(page.getByRole("log").locator(".remark")).toHaveText(MARKUP);
    await expect(page.getByLabel("Your comment")).toHaveValue("");
  });

  test(`a second Enter does not send the emptied form, with ${latency} ms of latency`, async ({
    page,
  }) => {
    await writeDrafts(page);
    await addLatency(page, latency);
    for (const [name, endpoint, list] of [
      ["Flag", "review-edit", "Flags"],
      ["Rule", "rule", "Rulings"],
    ] as const) {
      const calls = recordCalls(page, endpoint);
      const reason = getForm(page, name).getByLabel("Reason");
      const remarks = page.getByRole("list", { name: list }).locator(".remark");
      await reason.press("Enter");
      await expect(reason).toHaveValue("");
      for (const delay of [0, 600, 600]) {
        await sleep(delay);
        await page.keyboard.press("Enter");
      }
      await visit(page);
      await reason.press("Enter");
      await sleep(600);
      expect(calls).toHaveLength(1);
      await expect(remarks).toHaveText([`${name} reason`]);
    }
  });
}

test("another account in the same browser does not see the drafts", async ({
  page,
  join,
}) => {
  await join("admin-2", "admin");
  await writeDrafts(page);
  for (const name of ["admin-2", "owner"]) {
    await visit(page, "/account");
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.request.post("/sign-in", { form: { name, password: PASSWORD } });
    await visit(page, QUESTION_URL);
    await expectDrafts(page, name === "owner");
  }
});

test("a review and a flag are removed only after confirmation", async ({
  page,
}) => {
  await writeDrafts(page);
  await page.getByRole("button", { name: "Save the tags" }).click();
  await page.getByRole("button", { name: "Flag", exact: true }).click();
  for (const [name, list] of [
    ["Delete my review", "Reviews"],
    ["Withdraw", "Flags"],
  ] as const) {
    const items = page.getByRole("list", { name: list }).getByRole("listitem");
    await page.getByRole("button", { name }).dblclick();
    await page.getByRole("button", { name: "Go back" }).click();
    await expect(items).toHaveCount(1);
    await clickAndConfirm(page.getByRole("button", { name }));
    await expect(items).toHaveCount(0);
  }
  await expect(page.getByLabel("Knowledge")).not.toBeChecked();
});

test("drafts on the flags page and a run's review section survive a reload", async ({
  page,
}) => {
  await page.getByRole("button", { name: "Flag", exact: true }).click();
  await expect(page.getByText("has 1 open flag")).toBeVisible();
  await visit(page, "/flags");
  await getForm(page, "Rule").getByLabel("Dismiss").check();
  await visit(page);
  await expect(getForm(page, "Rule").getByLabel("Dismiss")).toBeChecked();
  await expect(page.getByText("Draft, not submitted yet")).toBeVisible();

  await visit(page, "/runs/1/review");
  await page.getByLabel("Your comment").fill("unsent");
  await visit(page);
  await expect(page.getByLabel("Your comment")).toHaveValue("unsent");
});
