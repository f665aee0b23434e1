// What a browser downloads. scripts/check-install also runs this, against installed copies.
import type { Page } from "@playwright/test";

import {
  SCRIPTED_LADDER,
  expect,
  expectStatus,
  openSection,
  share,
  test,
  visit,
} from "../support/fixtures.ts";

const LIMIT_BYTES = 1_000_000;
const CHARTED = ["/runs/1", "/runs/1/analyses", "/compare?a=1&b=2"];
const OTHERS = [
  "/",
  "/new",
  "/runs/1/questions/1",
  "/runs/1/questions",
  "/runs/1/review",
  "/runs/1/review/queue",
  "/runs/1/provenance",
  "/leaderboard",
  "/flags",
  "/benchmarks",
  "/benchmarks/cases",
  "/import",
  "/models",
  "/account",
  "/people",
  "/links",
];

/** The bytes that a browser with an empty cache receives, headers included. */
async function weigh(
  page: Page,
  url: string,
  encoding: "br" | "gzip",
  hasChart: boolean,
): Promise<number> {
  const browser = await page.context().newCDPSession(page);
  await browser.send("Network.enable");
  await browser.send("Network.setCacheDisabled", { cacheDisabled: true });
  await page.setExtraHTTPHeaders({ "accept-encoding": `gzip, ${encoding}` });
  const main = page.waitForResponse("**/app_bg.wasm");
  await visit(page, url);
  expect((await main).headers()["content-encoding"]).toBe(encoding);
  if (hasChart) await expect(page.locator(".chart svg").first()).toBeVisible();
  await page.waitForLoadState("networkidle");
  const sizes = await page.evaluate(() =>
    ["navigation", "resource"].flatMap((type) =>
      performance
        .getEntriesByType(type)
        .map((entry) => (entry as PerformanceResourceTiming).transferSize),
    ),
  );
  await browser.detach();
  return sizes.reduce((sum, size) => sum + size);
}

// Browsers take Brotli only over HTTPS and from localhost.
for (const encoding of ["br", "gzip"] as const) {
  test(`a first visit to any page stays within its limit: ${encoding}`, async ({
    page,
    launch,
    outsider,
  }) => {
    test.slow();
    for (const seed of ["1", "2"]) {
      await launch({ ...SCRIPTED_LADDER, seed });
      await expectStatus(page, "finished");
    }
    const sizes: Record<string, number> = {
      "a share link": await weigh(outsider, await share(page), encoding, true),
    };
    for (const url of [...CHARTED, ...OTHERS])
      sizes[url] = await weigh(page, url, encoding, CHARTED.includes(url));
    console.log(encoding, sizes);
    expect(
      Object.entries(sizes).filter(([, size]) => size >= LIMIT_BYTES),
    ).toEqual([]);
  });
}

test("a run is readable without scripts", async ({ page, launch, browser }) => {
  await launch();
  await expectStatus(page, "finished");
  const link = await share(page);

  const unscripted = await browser.newPage({ javaScriptEnabled: false });
  await unscripted.goto(link);
  await expect(unscripted.getByText("84 of 120").first()).toBeVisible();
  await openSection(unscripted, "Questions");
  await unscripted.getByRole("link", { name: "Case 1:" }).click();
  await expect(unscripted.getByText("Read as B. Remedy 1")).toBeVisible();
  await unscripted.close();
});

test("a visitor's next page fetches its code without a reload", async ({
  page,
  launch,
  outsider,
}) => {
  await launch();
  await expectStatus(page, "finished");
  await visit(outsider, await share(page));
  const requested: string[] = [];
  outsider.on("request", (request) =>
    requested.push(request.isNavigationRequest() ? "reload" : request.url()),
  );
  await openSection(outsider, "Questions");
  await outsider.getByRole("link", { name: "Case 1:" }).click();
  await expect(outsider.getByText("Read as B. Remedy 1")).toBeVisible();
  expect(requested).toContainEqual(expect.stringMatching(/questions\.wasm$/));
  expect(requested).not.toContain("reload");
});

test("a page whose code cannot be fetched appears once the server answers", async ({
  page,
  server,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_CONNECTION_|Failed to fetch/);
  await visit(page, "/");
  await server.stop();
  await page.getByRole("link", { name: "Benchmarks", exact: true }).click();
  await expect(page.getByText("This page did not load")).toBeVisible();
  await server.start();
  await expect(
    page.getByRole("heading", { name: "Benchmarks", exact: true }),
  ).toBeVisible();
});

test("only files whose address holds a hash are cached", async ({ page }) => {
  const response = await page.request.get("/");
  expect(response.headers()["cache-control"]).toBe("no-store");
  const folder = /\/assets\/[0-9a-f]{16}\//.exec(await response.text())?.[0];
  const wasm = await page.request.head(`${folder}app_bg.wasm`);
  expect(wasm.headers()["cache-control"]).toContain("immutable");
  const earlier = await page.request.head(
    "/assets/0000000000000000/app_bg.wasm",
  );
  expect([earlier.status(), earlier.headers()["cache-control"]]).toEqual([
    404,
    "no-store",
  ]);
});
