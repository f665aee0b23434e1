import { writeFile } from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import type { Locator, Page } from "@playwright/test";

import {
  SCRIPTED_LADDER,
  expect,
  expectAccessibleEverywhere,
  expectStatus,
  test,
  visit,
} from "../support/fixtures.ts";
import { addLatency, doubleClick } from "../support/interaction.ts";

/** Holds the rows 4, 14, 24 and so on, with the reply of few-shot. */
const QUEUE_URL = "/runs/1/review/queue?show=broken";

function getTagForm(page: Page): Locator {
  return page.getByRole("region", { name: "Failure tags" });
}

async function waitForQuestion(page: Page, row: number): Promise<void> {
  await expect(page.locator(".question")).toContainText(`Case ${row}:`);
  await expect(page.locator(".tagger:not([inert])")).toBeVisible();
}

async function pressKeys(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

/** The stored reviews of `rows`, each as "ROW STRATEGY TAGS". */
async function fetchReviews(page: Page, rows: number[]): Promise<string[]> {
  const lines = [];
  for (const row of rows) {
    const response = await page.request.get(
      `/api/v1/runs/1/benchmarks/cases/questions/${row}/notes`,
    );
    const { reviews } = (await response.json()) as {
      reviews: { reply: { strategy: string }; tags: string[] }[];
    };
    for (const { reply, tags } of reviews)
      lines.push(`${row} ${reply.strategy} ${tags.join()}`);
  }
  return lines;
}

for (const latency of [0, 400]) {
  test.describe(`with ${latency} ms of latency`, () => {
    test.beforeEach(async ({ page, launch }) => {
      await launch();
      await expectStatus(page, "finished");
      await visit(page, QUEUE_URL);
      await waitForQuestion(page, 4);
      await addLatency(page, latency);
    });

    test("Enter saves the queue's reply after clicks on Skip, Back and another strategy", async ({
      page,
    }) => {
      await doubleClick(
        page.getByRole("link", { name: "Skip", exact: true }),
        () => waitForQuestion(page, 14),
      );
      await pressKeys(page, "1", "Enter");
      await waitForQuestion(page, 24);

      await page.getByRole("link", { name: "Back", exact: true }).click();
      await waitForQuestion(page, 14);
      await getTagForm(page).getByLabel("Unsafe").check();
      await page.getByRole("link", { name: "zero-shot" }).click();
      await expect(getTagForm(page)).toContainText(
        "The tags are for few-shot, vote 1",
      );
      await page.keyboard.press("Enter");
      await waitForQuestion(page, 24);

      await doubleClick(
        page.getByRole("button", { name: "Save without tags" }),
        () => waitForQuestion(page, 34),
      );
      await sleep(1000);
      expect(await fetchReviews(page, [4, 14, 24, 34])).toEqual([
        "14 few-shot knowledge,unsafe",
        "24 few-shot ",
      ]);
    });

    test("keys typed ahead apply to the questions that they were typed for", async ({
      page,
    }) => {
      await pressKeys(page, "1", "Enter", "Enter", "2", "3", "Enter");
      await pressKeys(page, "k", "4", "Enter", "j", "5", "Enter", "c");
      await page.keyboard.type("No. 1 junk");
      await waitForQuestion(page, 44);
      await expect(page.getByLabel("Your comment")).toHaveValue("No. 1 junk");
      expect(await fetchReviews(page, [4, 14, 24, 34, 44])).toEqual([
        "4 few-shot knowledge",
        "14 few-shot reasoning,misread,parser",
        "34 few-shot unsafe",
      ]);
    });
  });
}

test("a failed save keeps its tags, and discards the keys typed after it", async ({
  page,
  launch,
  expectedErrors,
}) => {
  expectedErrors.push(/ERR_FAILED/);
  await launch();
  await expectStatus(page, "finished");
  await visit(page, QUEUE_URL);
  await waitForQuestion(page, 4);
  const keysPressed = Promise.withResolvers<undefined>();
  await page.route(
    "**/ui/review-edit",
    async (route) => {
      await keysPressed.promise;
      await route.abort();
    },
    { times: 1 },
  );
  await pressKeys(page, "1", "Enter", "2", "Enter");
  keysPressed.resolve(undefined);
  await expect(getTagForm(page)).toContainText(
    "connection to the server is lost",
  );
  await page.keyboard.press("n");
  await waitForQuestion(page, 14);
  expect(await fetchReviews(page, [4, 14])).toEqual(["4 few-shot knowledge"]);
});

test("a long question, its reply and the tags fit 1366x768 together", async ({
  page,
  launch,
  server,
  folder,
}) => {
  const history = "The patient reports two weeks of fatigue and joint pain. ";
  const writeBank = async (
    name: string,
    numbers: number[],
  ): Promise<string> => {
    const lines = numbers.map((n) =>
      JSON.stringify({
        question: `Case ${n}: ${history.repeat(14)}`,
        options: { A: "Rest", B: "Fluids", C: "Surgery", D: `Remedy ${n}` },
        answer_idx: "D",
      }),
    );
    await writeFile(path.join(folder, name), lines.join("\n"));
    return path.join(folder, name);
  };
  await server.import(
    "long",
    await writeBank("long.jsonl", [4, 14]),
    await writeBank("long-pool.jsonl", [1000, 1001, 1002, 1003, 1004, 1005]),
  );
  await launch({ ...SCRIPTED_LADDER, benchmarks: "long", "s1.votes": "5" });
  await expectStatus(page, "finished");
  await page.setViewportSize({ width: 1366, height: 768 });
  await visit(page, "/runs/1/review/queue");
  await waitForQuestion(page, 4);
  for (const selector of [".question", ".vote .reply", ".tagger"])
    await expect(page.locator(selector)).toBeInViewport({ ratio: 0.99 });
  await expectAccessibleEverywhere(page);
});
