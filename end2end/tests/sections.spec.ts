import {
  SCRIPTED_LADDER,
  expect,
  expectStatus,
  openSection,
  rung,
  share,
  test,
  visit,
} from "../support/fixtures.ts";

const SECTIONS = [
  ["Questions", "#questions"],
  ["Analyses", ".analysis"],
  ["Review", "#review"],
  ["Provenance", "#provenance-title"],
  ["Overview", ".ladder"],
] as const;

test.beforeEach(async ({ page, launch }) => {
  await launch({
    ...SCRIPTED_LADDER,
    strategies: "zero-shot,few-shot,cot,s1,self-consistency",
    limit: "110",
  });
  await expectStatus(page, "finished");
});

test("each section has its own URL and content, also under a share link", async ({
  page,
  outsider,
}) => {
  await page.setViewportSize({ width: 1366, height: 768 });
  await expect(rung(page, "self-consistency")).toBeInViewport({ ratio: 1 });

  await openSection(page, "Provenance");
  await visit(outsider, await share(page));
  await expect(outsider).toHaveURL(/\/share\/.+\/runs\/1\/provenance$/);
  for (const reader of [page, outsider])
    for (const [name, selector] of SECTIONS) {
      await openSection(reader, name);
      const suffix = name === "Overview" ? "" : `/${name.toLowerCase()}`;
      await expect(reader).toHaveURL(new RegExp(`/runs/1${suffix}$`));
      await expect(reader.locator(selector)).toBeVisible();
      await visit(reader);
      for (const [, other] of SECTIONS)
        await expect(reader.locator(other)).toHaveCount(
          other === selector ? 1 : 0,
        );
      const html = await (await reader.request.get(reader.url())).text();
      expect(html.includes("what helps"), name).toBe(name === "Questions");
      expect(html.includes("first_tries"), name).toBe(name === "Overview");
    }
});

test("a link without a section opens the section that it refers to", async ({
  page,
}) => {
  for (const [url, expected, text] of [
    ["?show=broken&strategy=few-shot", "/questions?show=broken", "Case 4:"],
    ["#questions", "/questions", "110 of 110"],
    ["?analysis=length", "/analyses?analysis=length", "number of words"],
    ["?q=fever#analyses", "/analyses?q=fever", "step1"],
    ["?show=wrong#review", "/review", "Tag the failures"],
    ["?open=provenance", "/provenance", "SHA-256"],
    ["/review?show=wrong", "/review/queue?", "Review queue"],
  ] as const) {
    await page.goto("/account");
    await visit(page, `/runs/1${url}`);
    await expect(page.getByRole("main")).toContainText(text);
    await expect.poll(() => page.url()).toContain(`/runs/1${expected}`);
  }
});

test("going back from a question opens the page of the list that has it", async ({
  page,
}) => {
  await visit(page, "/runs/1/questions?page=2");
  await page.locator(".stem").first().click();
  for (const [key, position, listPage] of [
    ["j", 52, 2],
    ["k", 51, 2],
    ["k", 50, 1],
  ] as const) {
    await expect(page.getByText(/^Question #/)).toBeVisible();
    await page.keyboard.press(key);
    await expect(page.getByText(`${position} of 110`)).toBeVisible();
    await page.getByRole("link", { name: "Questions of cases" }).click();
    await expect(page.getByText(`Page ${listPage} of 3`)).toBeVisible();
    await page.goBack();
  }
});

test("a search for #17 finds question 17, in a run and in a benchmark", async ({
  page,
}) => {
  for (const url of ["/runs/1/questions", "/benchmarks/cases"]) {
    await visit(page, url);
    await page.getByRole("searchbox").fill("#17");
    await expect(page.getByText(/Case \d+:/)).toHaveText([/Case 17:/]);
  }
});
