import type { Locator, Page } from "@playwright/test";

import { MARKUP } from "../support/banks.ts";
import {
  PASSWORD,
  expect,
  expectAccessibleEverywhere,
  expectStatus,
  share,
  test,
  visit,
} from "../support/fixtures.ts";
import {
  addLatency,
  clickAndConfirm,
  doubleClick,
} from "../support/interaction.ts";

const LATENCY_MS = 400;

function getButton(within: Page | Locator, name: string): Locator {
  return within.getByRole("button", { name, exact: true });
}

function getRow(page: Page, text: string): Locator {
  return page.getByRole("row").filter({ hasText: text });
}

async function fetchJson(page: Page, path: string): Promise<unknown> {
  return (await page.request.get(`/api/v1${path}`)).json();
}

async function fetchStatus(page: Page, url: string): Promise<number> {
  return (await page.request.get(url)).status();
}

test("the dialog creates a link only on request, and revokes the one that was sent", async ({
  page,
  launch,
  outsider,
}) => {
  await launch({ limit: "1" });
  await addLatency(page, LATENCY_MS);
  const dialog = page.getByRole("dialog", { name: "Share" });
  await doubleClick(getButton(page, "Share"));
  await expect(dialog.getByRole("status")).toHaveText("No active links");

  await dialog.getByLabel("Label").fill(MARKUP.slice(0, 40));
  await doubleClick(getButton(dialog, "Create link"), () =>
    expect(dialog.getByRole("status")).toHaveText("Active links: 1"),
  );
  const link = await dialog
    .getByLabel("Share link", { exact: true })
    .inputValue();
  expect(await fetchStatus(outsider, link)).toBe(200);
  await expectAccessibleEverywhere(page);

  await visit(page, "/");
  await visit(page, "/runs/1");
  await getButton(page, "Share").click();
  await expect(dialog.getByRole("rowheader")).toContainText([
    MARKUP.slice(0, 40),
  ]);
  expect(await fetchJson(page, "/shares")).toHaveLength(1);
  await clickAndConfirm(getButton(dialog, "Revoke"));
  await expect(dialog.getByRole("status")).toHaveText("No active links");
  expect(await fetchStatus(outsider, link)).toBe(404);
});

test("a link's label and terms are edited, and its URL goes when it is revoked elsewhere", async ({
  page,
  launch,
}) => {
  await launch({ limit: "1" });
  await addLatency(page, LATENCY_MS);
  await getButton(page, "Share").click();
  await page.getByLabel("Label (optional").fill("Journal club");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Enter");
  const url = page.getByLabel("Share link", { exact: true });
  await expect(url).toBeFocused();
  const [created] = (await fetchJson(page, "/shares")) as object[];

  await getButton(page, "Edit").click();
  await page.getByLabel("Label (optional").fill("Editor");
  await page.getByLabel("Show comments").check();
  // A refresh of the list must not reset the form.
  await page.waitForResponse("**/ui/subject-shares");
  await getButton(page, "Save").click();
  await expect(getRow(page, "Editor")).toContainText("Shown");
  expect(await fetchJson(page, "/shares")).toEqual([
    { ...created, label: "Editor", with_comments: true },
  ]);
  await getButton(page, "Edit").click();
  await page.getByLabel("Expires").selectOption("Never");
  await getButton(page, "Save").click();
  await expect(getRow(page, "Editor")).toContainText("Never");

  await page.keyboard.press("Escape");
  await getButton(page, "Share").click();
  await expect(url).toBeVisible();
  await page.request.delete("/api/v1/shares/1");
  await expect(url).toHaveCount(0);
});

test("a double click on Revoke revokes nothing, and one on its confirmation one link", async ({
  page,
  launch,
}) => {
  await launch({ limit: "1" });
  for (const label of ["First", "Second"])
    await page.request.post("/api/v1/shares", {
      data: { subject: { run: 1 }, label },
    });
  await visit(page, "/links");
  await doubleClick(getButton(getRow(page, "Second"), "Revoke"));
  const confirmation = page.getByRole("alertdialog");
  await expect(confirmation).toContainText("Second");
  expect(await fetchJson(page, "/shares")).toHaveLength(2);
  await doubleClick(getButton(confirmation, "Revoke"), () =>
    expect(getRow(page, "Second")).toHaveCount(0),
  );
  await expect(confirmation).toHaveCount(0);
  expect(await fetchJson(page, "/shares")).toMatchObject([{ label: "First" }]);
});

test("a link opens from every section, and from filters on comments and tags", async ({
  page,
  launch,
  outsider,
}) => {
  test.slow();
  await launch({ limit: "3", strategies: "zero-shot" });
  await expectStatus(page, "finished");
  for (const [url, expectedUrl] of [
    ["/runs/1", "/runs/1"],
    ["/runs/1/analyses", "/runs/1/analyses"],
    ["/runs/1/review", "/runs/1/review"],
    ["/runs/1/provenance", "/runs/1/provenance"],
    ["/runs/1/questions?among=commented", "/runs/1/questions"],
    ["/runs/1/questions?among=tag:knowledge&q=a", "/runs/1/questions?q=a"],
  ] as const) {
    await visit(page, url);
    const link = await share(page);
    await visit(outsider, link);
    await expect(outsider).toHaveURL(link + expectedUrl);
    await expectStatus(outsider, "finished");
  }
});

test("saving one role keeps the unsaved choice in another row", async ({
  page,
  join,
}) => {
  for (const name of ["first", "second", "third"]) await join(name, "reviewer");
  await visit(page, "/people");
  await addLatency(page, LATENCY_MS);
  for (const name of ["first", "second", "third"])
    await page
      .getByLabel(`Role of ${name}`, { exact: true })
      .selectOption("member");
  const reloaded = page.waitForResponse("**/ui/team");
  await getButton(page, "Save the role of first").click();
  await getButton(page, "Save the role of second").click();
  await reloaded;
  await expect
    .poll(() => fetchJson(page, "/people"))
    .toMatchObject({
      people: ["member", "admin", "member", "reviewer"].map((role) => ({
        role,
      })),
    });
  await page.waitForResponse("**/ui/team");
  await expect(getButton(page, "Save the role of first")).toBeDisabled();
  await expect(page.getByLabel("Role of third", { exact: true })).toHaveValue(
    "member",
  );
  await expect(getButton(page, "Save the role of third")).toBeEnabled();
});

test("deactivation is confirmed, revokes the member's links, and fits a phone", async ({
  page,
  launch,
  join,
  outsider,
}) => {
  await launch({ limit: "1" });
  const member = await join("a-member-with-a-rather-long-name", "member");
  await visit(member, "/runs/1");
  const link = await share(member);
  await member.close();

  await page.setViewportSize({ width: 390, height: 844 });
  for (const url of ["/links", "/people"]) {
    await visit(page, url);
    const cells = await page.locator(".roster tbody :is(th, td)").all();
    expect(cells.length).toBeGreaterThan(0);
    for (const cell of cells) await expect(cell).toBeInViewport({ ratio: 1 });
  }
  const row = getRow(page, "a-member");
  await getButton(row, "Deactivate").click();
  await getButton(page, "Go back").click();
  expect(await fetchStatus(outsider, link)).toBe(200);
  await clickAndConfirm(getButton(row, "Deactivate"));
  await expect(row.getByRole("combobox")).toHaveValue("deactivated");
  expect(await fetchStatus(outsider, link)).toBe(404);

  await row.getByRole("combobox").selectOption("reviewer");
  await row.getByRole("button", { name: "Save" }).click();
  await expect(getButton(row, "Deactivate")).toBeVisible();
});

test("invitations and tokens are created once, and not offered after revocation or use", async ({
  page,
  outsider,
  request,
}) => {
  await addLatency(page, LATENCY_MS);
  await visit(page, "/account");
  await page.getByLabel("Token name").fill("nightly");
  const token = page.getByLabel("New token");
  await doubleClick(getButton(page, "Create token"));
  await expect(token).toBeVisible();
  await clickAndConfirm(getButton(page, "Revoke"));
  await expect(token).toHaveCount(0);
  expect(await fetchJson(page, "/tokens")).toEqual([]);

  await visit(page, "/people");
  const invitation = page.getByLabel("Invitation link");
  await doubleClick(getButton(page, "Create invitation"), () =>
    expect(invitation).toBeVisible(),
  );
  await clickAndConfirm(getButton(page, "Revoke"));
  await expect(invitation).toHaveCount(0);
  expect(await fetchJson(page, "/people")).toMatchObject({ invitations: [] });

  await getButton(page, "Create invitation").click();
  const url = await invitation.inputValue();
  await outsider.goto(url);
  await outsider.getByLabel("Name").fill("newcomer");
  await outsider.getByLabel("Password").fill(PASSWORD);
  // The first request of a double click, whose response the browser discards.
  await request.post(url, {
    form: { name: "newcomer", password: PASSWORD },
    maxRedirects: 0,
  });
  await getButton(outsider, "Create the account").click();
  await expect(
    outsider.getByRole("link", { name: "Account of newcomer" }),
  ).toBeVisible();
  await expect(invitation).toHaveCount(0);
});
