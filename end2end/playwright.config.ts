import { existsSync } from "node:fs";
import path from "node:path";

import { defineConfig } from "@playwright/test";

/** $MEDLADDER_CHROMIUM, or one on the PATH, or else Playwright's own download. */
function chromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const candidates = ["chromium", "chromium-browser", "google-chrome"].flatMap(
    (name) => folders.map((folder) => path.join(folder, name)),
  );
  return process.env.MEDLADDER_CHROMIUM ?? candidates.find(existsSync);
}

export default defineConfig({
  testDir: "tests",
  forbidOnly: true,
  workers: 1,
  reporter: "list",
  timeout: 120_000,
  expect: { timeout: 20_000 },
  use: {
    launchOptions: { executablePath: chromium() },
    viewport: { width: 1280, height: 900 },
    screenshot: "only-on-failure",
  },
});
