import { writeFile } from "node:fs/promises";
import path from "node:path";
import { pathToFileURL } from "node:url";

import type { Locator, Page } from "@playwright/test";

import {
  CASES,
  MARKUP,
  MARKUP_CASE,
  importSubjects,
} from "../support/banks.ts";
import type { Endpoint } from "../support/endpoint.ts";
import {
  expect,
  expectAccessibleEverywhere,
  expectSameAfterReload,
  fold,
  share,
  test,
  visit,
} from "../support/fixtures.ts";
import type { Server } from "../support/server.ts";

const SHUFFLED = { name: "shuffled", votes: 3, shuffle: true };

/** Makes the next run, of the scripted model unless `changes` say otherwise. */
async function evaluate(
  {
    server,
    endpoint,
    folder,
  }: { server: Server; endpoint: Endpoint; folder: string },
  { model = "scripted", ...changes }: Record<string, unknown> = {},
): Promise<void> {
  const file = path.join(folder, "spec.json");
  const spec = {
    model: { id: model, endpoint: endpoint.url },
    benchmarks: ["cases"],
    strategies: ["zero-shot", "few-shot"],
    ...changes,
  };
  await writeFile(file, JSON.stringify(spec));
  await server.command("eval", "--spec", file);
}

function region(page: Page, name: string | RegExp): Locator {
  return page.getByRole("region", { name });
}

test("two rungs are chosen, compared and read side by side", async ({
  page,
  server,
  endpoint,
  folder,
}) => {
  await evaluate(
    { server, endpoint, folder },
    { strategies: ["zero-shot", "few-shot", SHUFFLED] },
  );
  await visit(page, "/compare");
  await expectAccessibleEverywhere(page);
  await region(page, "Choose the baseline run")
    .getByRole("link", { name: "Run 1" })
    .click();
  await region(page, "Choose the candidate run")
    .getByRole("link", { name: "Run 1" })
    .click();
  await expect(page.getByLabel("Strategy of the candidate")).toHaveValue(
    "shuffled",
  );
  await page.getByLabel("Strategy of the candidate").selectOption("few-shot");

  const difference = region(page, "Difference on cases");
  await expect(difference).toContainText(
    /120 shared questions.*50\.0%.*70\.0%.*\+20\.0 significant gain.*\+9\.0 to \+30\.7 · p < 0\.001/,
  );
  await expect(difference.getByRole("link")).toHaveText([
    "48 Both right",
    "12 Only zero-shot right",
    "36 Only few-shot right",
    "24 Both wrong",
  ]);
  await expect(
    region(page, "Settings that differ").locator("tbody tr"),
  ).toHaveText([/Examples\s*none\s*5 random/]);

  const questions = page.locator("#questions");
  await difference.getByRole("link", { name: "Only zero-shot right" }).click();
  await expect(questions.getByRole("status")).toHaveText("12 of 120");
  await questions.getByRole("link", { name: "Next page" }).click();
  await expect(questions.getByRole("heading", { level: 3 })).toHaveText([
    /#104/,
    /#114/,
  ]);
  await expect(questions.locator(".response h4").first()).toHaveText(
    /zero-shot\s+Right\s+A\. Remedy 104/,
  );
  await expectSameAfterReload(page);

  await page.getByRole("link", { name: "Swap sides" }).click();
  await expect(difference).toContainText("−20.0 significant loss");
  await expect(page.getByLabel("Strategy of the baseline")).toHaveValue(
    "few-shot",
  );

  await page.getByLabel("Strategy of the candidate").selectOption("shuffled");
  await expect(difference).toContainText("Only shuffled right");
  await questions.getByRole("link", { name: "Both right" }).click();
  const marked = questions
    .getByRole("article")
    .filter({ hasText: `Case ${MARKUP_CASE}:` });
  await expect(marked.locator(".verbatim").first()).toContainText(MARKUP);
  await expect(marked.locator(".ballots li")).toHaveCount(3);
  await fold(marked, "2 other votes").click();
  await expect(marked.locator(".verbatim:visible")).toHaveCount(4);
  await expectAccessibleEverywhere(page);
  await marked
    .getByRole("link", { name: "Prompts and attempts of shuffled" })
    .click();
  await expect(page).toHaveURL(/\/runs\/1\/questions\/7\?.*rung=shuffled/);
});

test("a suggested comparison names the models and has one p-value for its difference", async ({
  page,
  server,
  endpoint,
  folder,
}) => {
  const lab = { server, endpoint, folder };
  await evaluate(lab, { model: "guesser", limit: 30 });
  await evaluate(lab, { limit: 30 });
  await visit(page, "/compare");
  await expect(
    page.getByRole("link", { name: "Compare few-shot with zero-shot" }),
  ).toHaveCount(2);
  await page
    .getByRole("link", { name: "Compare with guesser (run 1)" })
    .click();

  const table = region(page, "Differences by strategy");
  for (const strategy of ["zero-shot", "few-shot"]) {
    await table.getByRole("link", { name: strategy }).click();
    const difference = region(page, "Difference on cases");
    await expect(difference).toContainText(`under ${strategy}`);
    const row = table.getByRole("row", { name: strategy });
    await expect(difference).toContainText(
      await row.getByRole("cell").last().innerText(),
    );
    await expect(difference).toContainText("Holm-adjusted over the 2");
  }
  await expect(
    page.getByRole("row", { name: "All questions" }).getByRole("cell").last(),
  ).toHaveText("–");
  await expect(page.locator(".keys li")).toHaveText(["guesser", "scripted"]);
  await expect(page.locator("th").getByText(/\b[AB]\b/)).toHaveCount(0);
});

test("a visitor sees a shared comparison and nothing beside it", async ({
  page,
  outsider,
  server,
  endpoint,
  folder,
}) => {
  const lab = { server, endpoint, folder };
  await importSubjects(server, folder);
  await evaluate(lab, { model: "guesser", benchmarks: ["cases", "subjects"] });
  await evaluate(lab, { limit: 50 });
  await evaluate(lab, { split: "dev" });

  await visit(page, "/compare?a=1&b=3");
  await expect(
    page.getByText("Runs 1 and 3 share no questions."),
  ).toBeVisible();
  await page.getByRole("link", { name: "Change run of the candidate" }).click();
  await page.getByRole("link", { name: "Run 2" }).click();
  await expect(page.locator(".caveats").first()).toContainText(
    "Left out: 70 questions only in run 1.",
  );
  await expect(
    page.getByRole("navigation", { name: "Benchmarks" }),
  ).toContainText("subjects");
  await region(page, "Differences by strategy")
    .getByRole("link", { name: "zero-shot" })
    .click();
  await expect(region(page, "Difference on cases")).toContainText(
    "under zero-shot",
  );

  await visit(outsider, await share(page));
  await expect(region(outsider, "Difference on cases")).toContainText(
    /50 shared questions, under zero-shot.*guesser.*scripted/,
  );
  await expect(region(outsider, "Settings that differ")).toContainText(
    /Model\s*guesser\s*scripted/,
  );
  await outsider
    .getByLabel("Strategy of the candidate")
    .selectOption("few-shot");
  await expect(region(outsider, "Difference on cases")).toContainText(
    "scripted with few-shot",
  );
  await expect(outsider.locator('a[href*="/runs/"]')).toHaveCount(0);
  await expect(outsider.getByText("Change run")).toHaveCount(0);
  const source = await (await outsider.request.get(outsider.url())).text();
  for (const secret of ["subjects", endpoint.url, folder])
    expect(source).not.toContain(secret);
  await expectAccessibleEverywhere(outsider);
});

test("the report opens from a file, and asks for nothing", async ({
  page,
  outsider,
  server,
  endpoint,
  folder,
}) => {
  await evaluate(
    { server, endpoint, folder },
    { name: MARKUP, strategies: ["zero-shot", "few-shot", SHUFFLED] },
  );
  const file = path.join(folder, "report.html");
  const exported = await page.request.get("/api/v1/runs/1/export?format=html");
  await writeFile(file, await exported.body());
  await server.stop();

  const requests: string[] = [];
  outsider.on("request", (request) => requests.push(request.url()));
  await outsider.goto(pathToFileURL(file).href);
  await expect(outsider.getByRole("heading", { level: 1 })).toHaveText(MARKUP);
  await expect(
    outsider.getByRole("row", { name: "few-shot" }).first(),
  ).toContainText(/84\/120.*70\.0%.*\+20\.0/);
  await expect(outsider.locator("svg .bar")).toHaveCount(3);
  await expect(outsider.locator("script")).toHaveCount(0);

  for (const analysis of await outsider.locator(".analysis > summary").all())
    await analysis.click();
  await expect(
    outsider.locator(".analysis").filter({ hasText: "Strata" }),
  ).toContainText("step2");

  const questions = outsider.locator(".list > details:visible");
  await expect(questions).toHaveCount(CASES);
  const marked = questions.nth(MARKUP_CASE);
  await marked.locator("summary").click();
  await expect(marked.locator(".verbatim")).toHaveCount(5);
  await expect(marked.locator(".verbatim").first()).toContainText(MARKUP);
  await expectAccessibleEverywhere(outsider);
  await outsider.getByLabel("Never right").check();
  await expect(questions.first()).toContainText("Case 0:");
  await expect(questions.filter({ hasText: "Case 1:" })).toHaveCount(0);
  expect(requests.filter((url) => !url.startsWith("data:"))).toEqual([
    pathToFileURL(file).href,
  ]);
});
