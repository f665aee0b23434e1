import { readFile, writeFile } from "node:fs/promises";
import path from "node:path";

import { findDot, expectListOf, openAnalysis } from "../support/board.ts";
import { expect, expectAccessible, test, visit } from "../support/fixtures.ts";

const SHARED = process.env.MEDLADDER_SHARED ?? "";
const QUESTIONS = 12;
const PATIENCE = { timeout: 10 * 60_000 };

const SPEC = {
  model: { id: "HuggingFaceTB/SmolLM2-135M-Instruct", device: "cpu" },
  benchmarks: ["mcqa"],
  max_tokens: 24,
  tries: 2,
  strategies: [
    "loglik",
    { name: "votes", examples: "nearest", shots: 2, votes: 3, shuffle: true },
  ],
};

test.skip(!SHARED, "MEDLADDER_SHARED is not set");
test.use({ environment: {} });

test("all ten analyses work on a MedMCQA run on the real engine", async ({
  page,
  server,
  folder,
}) => {
  test.setTimeout(PATIENCE.timeout);
  const write = async (name: string, lines: string[]): Promise<string> => {
    await writeFile(path.join(folder, name), lines.join("\n"));
    return path.join(folder, name);
  };
  const dev = await readFile(
    path.join(SHARED, "data/medmcqa/dev.json"),
    "utf8",
  );
  const lines = dev.split("\n");
  // The pool repeats the last scored question.
  await server.import(
    "mcqa",
    await write("test.json", lines.slice(0, QUESTIONS)),
    await write("pool.json", lines.slice(QUESTIONS - 1, QUESTIONS + 40)),
  );
  const spec = await write("spec.json", [JSON.stringify(SPEC)]);
  await server.command("eval", "--spec", spec);
  await visit(page, "/runs/1/analyses");

  const shown = page.locator(".analysis");
  const runStep = async (name: string): Promise<void> => {
    await shown.getByRole("button", { name }).click();
    await expect(shown.getByText(`“${name}”`)).toHaveCount(0, PATIENCE);
  };
  const expectShown = async (text: string | RegExp): Promise<void> => {
    await expect(shown).toContainText(text);
    await expect(shown).not.toContainText("NaN");
    await expectListOf(page, shown.locator("td a").first());
    await page.goBack();
    await expect(shown).toContainText(text);
  };

  await expectShown("Physiology");
  await page
    .getByLabel("Group by", { exact: true })
    .selectOption("Order of thinking");
  await runStep("Let the model label the order");
  await expectShown(`is model-labelled for ${QUESTIONS} questions`);

  await openAnalysis(page, "Confidence");
  await runStep("Ask for self-ratings");
  await expectShown("The mean rating is");

  await openAnalysis(page, "Length");
  await expectShown("The mean number of words is");

  await openAnalysis(page, "Map");
  await runStep("Make the map");
  await expect(shown.locator("canvas")).toBeVisible();
  await page.getByLabel("Colour by").selectOption("Outcome");
  await expectShown("Questions by outcome");
  const map = shown.locator(".chart");
  const before = await findDot(map, 6);
  await map.hover(await findDot(map, 5));
  await expect(page.locator(".chart-tip")).toContainText("#5 ");
  await page.mouse.wheel(0, -200);
  await expect.poll(() => findDot(map, 6)).not.toEqual(before);
  const zoomed = await findDot(map, 6);
  await map.click(await findDot(map, 5));
  await expect(shown.getByRole("link", { name: /^#5 / })).toBeVisible();
  expect(await findDot(map, 6)).toEqual(zoomed);
  await page.getByLabel("Question number").fill("3");
  await page.getByRole("button", { name: "Show examples" }).click();
  await expect(shown.getByRole("link", { name: /^#3 / })).toBeVisible();
  await expect(shown.getByRole("row", { name: "Pool question" })).toHaveCount(
    2,
  );
  await expectAccessible(page);

  await openAnalysis(page, "Memorisation");
  await runStep("Test for memorisation");
  await expectShown(/continuation is exact.*matching tokens is 0\.\d+/);

  await openAnalysis(page, "Position bias");
  await expectShown("The answer changes with the order of the options");

  await openAnalysis(page, "Cost and gain");
  await expect(shown.locator("figure svg")).toHaveCount(4);
  await expectShown("Accuracy against time");

  await openAnalysis(page, "Leakage");
  await runStep("Search the pool");
  await expectShown("The pool has a near-copy of 1 question.");
  await expectAccessible(page);

  await openAnalysis(page, "Calibration");
  await expectShown(/Vote share has a calib.*Self-rating has a calib/);
  await page.getByLabel("Strategy", { exact: true }).selectOption("loglik");
  await expectShown("Option probability has a calibration error");

  await openAnalysis(page, "Suspect keys");
  await expect(shown).toContainText(
    /Both strategies choose the same wrong option on \d+ question/,
  );
});
