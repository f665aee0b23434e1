import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";

import type { Server } from "./server.ts";

/** Breaks out of every context in which a page could take text for markup. */
export const MARKUP = `</title></textarea></script>"'><img src=x onerror=alert(1)> 5% %41`;

export const CASES = 120;
export const MARKUP_CASE = 7;

/** The key of case n is its remedy, at position n % 4. */
function question(n: number): { stem: string; options: string[]; key: string } {
  const extra = n === MARKUP_CASE ? ` ${MARKUP}` : "";
  const options = ["Rest", "Fluids", "Surgery"];
  options.splice(n % 4, 0, `Remedy ${n}${extra}`);
  const stem = `Case ${n}: what helps this patient with ${n < 30 ? "fever" : "cough"}?${extra}`;
  return { stem, options, key: "ABCD".charAt(n % 4) };
}

function range(start: number, count: number): number[] {
  return Array.from({ length: count }, (_, index) => start + index);
}

/** In MedQA's format. A case's number is its row, and odd cases have the topic step2. */
export async function importCases(
  server: Server,
  folder: string,
): Promise<void> {
  const write = async (name: string, numbers: number[]): Promise<string> => {
    const lines = numbers.map((n) => {
      const { stem, options, key } = question(n);
      const lettered = Object.fromEntries(
        options.map((text, index) => ["ABCD".charAt(index), text]),
      );
      return JSON.stringify({
        question: stem,
        options: lettered,
        answer_idx: key,
        meta_info: `step${1 + (n % 2)}`,
      });
    });
    await writeFile(path.join(folder, name), lines.join("\n"));
    return path.join(folder, name);
  };
  await server.import(
    "cases",
    await write("test.jsonl", range(0, CASES)),
    await write("pool.jsonl", range(1000, 40)),
  );
}

/** In MMLU's format. Zero-shot, the script gets all of anatomy right and all of virology wrong. */
export async function importSubjects(
  server: Server,
  folder: string,
): Promise<void> {
  const files = {
    "test/anatomy_test.csv": [8, 18, 28],
    "test/virology_test.csv": [1],
    "dev/anatomy_dev.csv": range(1000, 8),
  };
  for (const [name, numbers] of Object.entries(files)) {
    const file = path.join(folder, "mmlu", name);
    const rows = numbers
      .map(question)
      .map(({ stem, options, key }) => [stem, ...options, key].join(","));
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(file, rows.join("\n"));
  }
  await server.import("subjects", path.join(folder, "mmlu"));
}
