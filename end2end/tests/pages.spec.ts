import { MARKUP, MARKUP_CASE } from "../support/banks.ts";
import {
  SCRIPTED_LADDER,
  expect,
  expectAccessible,
  expectStatus,
  openSection,
  test,
  visit,
} from "../support/fixtures.ts";

/** Every kind of page, with all of its folds open. */
const PAGES = [
  "/",
  "/new?from=1&open=model,strategies,teacher,protocol,spending,templates",
  "/benchmarks/cases",
  "/runs/1?open=replies,examples",
  "/runs/1/questions?q=fever",
  "/runs/1/review",
  "/runs/1/provenance?open=templates",
  `/runs/1/questions/${MARKUP_CASE}?vote=2&open=prompt-1,example-1`,
];

test("markup stays text, from the server and in the browser", async ({
  page,
  launch,
}) => {
  await launch({
    ...SCRIPTED_LADDER,
    name: MARKUP,
    model: MARKUP,
    "s1.name": MARKUP,
    "template.explained_instruction": MARKUP,
  });
  await expectStatus(page, "finished");
  await openSection(page, "Questions");
  await page.getByRole("searchbox").fill(MARKUP);
  await expect(page.locator(".stem")).toHaveCount(1);
  await page.locator(".stem").click();
  await expect(page.locator(".vote .reply")).toContainText(MARKUP);
  for (const url of [page.url(), ...PAGES]) {
    await visit(page, url);
    await expect(page.getByRole("main")).toContainText(MARKUP);
    await expect(page.locator("img")).toHaveCount(0);
  }
});

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 390],
] as const) {
  test(`pages pass axe and fit the window: ${colorScheme}, ${width} px`, async ({
    page,
    launch,
  }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    const check = async (url: string): Promise<void> => {
      await visit(page, url);
      await expect(page.locator(".loading:visible")).toHaveCount(0);
      await expectAccessible(page);
    };
    await check("/");
    await launch(SCRIPTED_LADDER);
    await expectStatus(page, "finished");
    for (const url of [
      ...PAGES,
      "/benchmarks",
      "/import",
      "/models",
      "/people",
      "/links",
      "/account",
    ])
      await check(url);
  });
}

test("an unknown address says so, with status 404", async ({
  page,
  launch,
  expectedErrors,
}) => {
  expectedErrors.push(/status of 404/);
  await launch({ limit: "1" });
  for (const url of [
    "/nowhere",
    "/runs/9",
    "/runs/one",
    "/runs/1?benchmark=other",
    "/runs/1/other",
    "/runs/1/questions/999",
    "/new?from=9",
    "/benchmarks/other",
  ]) {
    expect((await page.request.get(url)).status(), url).toBe(404);
    await visit(page, url);
    await expect(
      page.getByRole("heading", { name: "Not found" }),
    ).toBeVisible();
  }
  await page.getByRole("link", { name: "All runs" }).click();
  await expect(page.locator(".run")).toHaveCount(1);
});
