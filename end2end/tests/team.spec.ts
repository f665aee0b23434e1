import type { Page } from "@playwright/test";

import { MARKUP } from "../support/banks.ts";
import {
  PASSWORD,
  expect,
  expectAccessibleEverywhere,
  expectStatus,
  fold,
  openSection,
  pressLaunch,
  share,
  test,
  visit,
} from "../support/fixtures.ts";
import { clickAndConfirm } from "../support/interaction.ts";

async function enter(
  page: Page,
  name: string,
  password: string,
  button: string,
): Promise<void> {
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: button }).click();
}

test("a team invites, launches, comments, flags, rules, shares and revokes", async ({
  page: owner,
  newPage,
  outsider,
  server,
  endpoint,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 40[14]/);
  const member = await newPage();

  await test.step("invitation", async () => {
    await server.command(
      "models",
      "add",
      "ours",
      "--model",
      "scripted",
      "--endpoint",
      endpoint.url,
    );
    await visit(owner, "/people");
    await owner.getByLabel("Role", { exact: true }).selectOption("member");
    await owner.getByRole("button", { name: "Create invitation" }).click();
    const invitation = await owner.getByLabel("Invitation link").inputValue();
    await expectAccessibleEverywhere(owner);
    await member.goto(invitation);
    await expectAccessibleEverywhere(member);
    await enter(member, "member-1", PASSWORD, "Create the account");
    await expect(member.getByRole("link", { name: "member-1" })).toBeVisible();
    await expect(member.getByRole("link", { name: "People" })).toHaveCount(0);
    await outsider.goto(invitation);
    await expect(outsider.getByRole("alert")).toContainText("has been used");
  });

  await test.step("launch", async () => {
    const fields = {
      model: "ours",
      benchmarks: "cases",
      strategies: "zero-shot",
      name: MARKUP,
    };
    await visit(member, `/new?${new URLSearchParams(fields)}`);
    await pressLaunch(member);
    await expectStatus(member, "finished");
    await outsider.goto("/runs/1");
    await expect(
      outsider.getByRole("heading", { name: "Sign in" }),
    ).toBeVisible();
  });

  await test.step("comment, flag and ruling", async () => {
    await visit(owner, "/runs/1/questions/1");
    await visit(member, "/runs/1/questions/1");
    await member.getByLabel("Your comment").fill("Rest is the better answer.");
    await member.getByRole("button", { name: "Comment", exact: true }).click();
    await expect(owner.getByRole("log", { name: "Comments" })).toContainText(
      "Rest is the better answer.",
    );
    await fold(member, "Flag this question").click();
    await member.getByRole("checkbox", { name: "A", exact: true }).check();
    await member.getByRole("button", { name: "Flag", exact: true }).click();
    await expect(member.getByText("has 1 open flag")).toBeVisible();
    await visit(owner, "/flags");
    await owner.getByRole("button", { name: "Rule", exact: true }).click();
    await expect(member.getByText("Ruling: The key is A")).toBeVisible();
  });

  await test.step("sharing a question, with its comments", async () => {
    await visit(outsider, await share(member, { withComments: true }));
    await expect(outsider.getByRole("log", { name: "Comments" })).toContainText(
      "member-1",
    );
    await fold(outsider, "Prompt").first().click();
    await expect(
      outsider.locator(".verbatim").getByText("Case 1:").first(),
    ).toBeVisible();
    await expect(
      outsider.locator("a[href*='/runs/']:not([href*='/questions/1'])"),
    ).toHaveCount(0);
    await expectAccessibleEverywhere(outsider);
  });

  let link = "";
  await test.step("sharing the run, in the current view", async () => {
    await visit(member, "/runs/1/questions?show=wrong&q=fever");
    link = await share(member);
    await visit(outsider, link);
    await expect(outsider.locator("meta[property='og:title']")).toHaveAttribute(
      "content",
      MARKUP,
    );
    await expect(outsider.locator("#questions").getByRole("status")).toHaveText(
      "15 of 120",
    );
    await openSection(outsider, "Review");
    await expect(outsider.locator("#review")).toContainText(
      /60 of 120.*61 of 120/s,
    );
    await outsider.goBack();
    await expect(outsider.locator("#questions")).toBeVisible();
    await expect(
      outsider.locator("a[href^='/']:not([href^='/share/'])"),
    ).toHaveCount(0);
    await expectAccessibleEverywhere(outsider);
    await outsider.getByRole("link", { name: "Case 1:" }).click();
    await expect(outsider.getByText("Ruling: The key is A")).toBeVisible();
    await expect(outsider.locator("body")).not.toContainText(
      /member-1|owner|better answer/,
    );
  });

  await test.step("revoking", async () => {
    await visit(owner, "/links");
    await expectAccessibleEverywhere(owner);
    await clickAndConfirm(
      owner
        .getByRole("row", { name: /^Run 1/ })
        .getByRole("button", { name: "Revoke" }),
    );
    await expect(owner.getByRole("button", { name: "Revoke" })).toHaveCount(1);
    await outsider.keyboard.press("j");
    await expect(outsider.getByText("this link no longer works")).toBeVisible();
    await outsider.goto(link);
    await expect(
      outsider.getByRole("heading", { name: "This link does not work" }),
    ).toBeVisible();
  });
});

test("somebody signs in, makes a token, changes their password and signs out", async ({
  page: owner,
  outsider: page,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 40[01]/);
  await page.goto("/account");
  await enter(page, "Owner", "a wrong password", "Sign in");
  await expect(page.getByRole("alert")).toContainText("is wrong");
  await expectAccessibleEverywhere(page);
  await enter(page, "Owner", PASSWORD, "Sign in");
  await expect(page).toHaveURL("/account");

  await page.getByLabel("Token name").fill("nightly");
  await page.getByRole("button", { name: "Create token" }).click();
  const headers = {
    Authorization: `Bearer ${await page.getByLabel("New token").inputValue()}`,
  };
  const status = async () =>
    (await page.request.get("/api/v1/me", { headers })).status();
  expect(await status()).toBe(200);
  await clickAndConfirm(page.getByRole("button", { name: "Revoke" }));
  await expect.poll(status).toBe(401);

  await visit(owner, "/people");
  await owner
    .getByRole("combobox", { name: "Role of owner" })
    .selectOption("reviewer");
  await clickAndConfirm(
    owner.getByRole("button", { name: "Save", exact: true }),
  );
  await expect(owner.getByText("The team needs an admin")).toBeVisible();

  await page.getByLabel("Current password").fill(PASSWORD);
  await page.getByLabel("New password").fill("a different password");
  await page.getByRole("button", { name: "Change password" }).click();
  await expect(
    owner.getByRole("heading", { name: "Signed out" }),
  ).toBeVisible();
  await enter(page, "owner", "a different password", "Sign in");
  await page.getByRole("link", { name: "Account of owner" }).click();
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.goto("/");
  await expect(page).toHaveURL("/sign-in");
});
