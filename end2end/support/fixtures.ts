import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";

import { AxeBuilder } from "@axe-core/playwright";
import {
  type BrowserContext,
  type Locator,
  type Page,
  test as base,
  expect,
} from "@playwright/test";

import { importCases } from "./banks.ts";
import { Endpoint } from "./endpoint.ts";
import { Server } from "./server.ts";

export { expect };

type Fields = Record<string, string>;

interface Fixtures {
  /** The server's environment. By default it leaves the hub alone. */
  environment: Record<string, string>;
  folder: string;
  server: Server;
  endpoint: Endpoint;
  /** Console errors that the test causes on purpose. Any other fails it. */
  expectedErrors: RegExp[];
  /** Fails the test on a page's console errors and outside requests. */
  watch: (page: Page) => Page;
  /** A signed-out page in a browser of its own. `page` is signed in as the admin "owner". */
  newPage: () => Promise<Page>;
  outsider: Page;
  join: (name: string, role: "reviewer" | "member" | "admin") => Promise<Page>;
  /** Opens the form on the scripted model and the bank "cases", with these fields changed. */
  openForm: (fields?: Fields) => Promise<void>;
  /** The same, then launches it and waits for the run's page. */
  launch: (fields?: Fields) => Promise<void>;
}

export const PASSWORD = "a long enough password";

/** The ladder without the rungs that need an embedder, topped by a custom ensemble. */
export const SCRIPTED_LADDER: Fields = {
  strategies: "zero-shot,few-shot,cot,s1",
  "s1.name": "shuffled",
  "s1.scoring": "generate",
  "s1.examples": "random",
  "s1.shots": "2",
  "s1.reasoning": "explained",
  "s1.votes": "3",
  "s1.shuffle": "true",
  "s1.own_sampling": "false",
  "s1.own_instruction": "false",
};

export const test = base.extend<Fixtures>({
  environment: [{ HF_HUB_OFFLINE: "1" }, { option: true }],

  folder: async ({}, use) => {
    const folder = await mkdtemp(path.join(tmpdir(), "medladder-"));
    await use(folder);
    await rm(folder, { recursive: true });
  },

  server: async ({ folder, environment }, use) => {
    const server = new Server(path.join(folder, "data"), environment);
    await importCases(server, folder);
    await server.start();
    await use(server);
    await server.stop();
  },

  baseURL: ({ server }, use) => use(server.url),

  endpoint: async ({}, use) => {
    const endpoint = new Endpoint();
    await endpoint.start();
    await use(endpoint);
    endpoint.stop();
  },

  expectedErrors: ({}, use) => use([]),

  watch: async ({ server, expectedErrors }, use) => {
    const faults: string[] = [];
    await use((page) => {
      page.on("console", (message) => {
        if (["error", "warning"].includes(message.type()))
          faults.push(message.text());
      });
      page.on("pageerror", (error) => faults.push(error.message));
      page.on("dialog", (dialog) => {
        faults.push("Text ran as a script.");
        void dialog.dismiss();
      });
      page.on("request", (request) => {
        const { origin, protocol } = new URL(request.url());
        if (!["data:", "file:"].includes(protocol) && origin !== server.url)
          faults.push(`Outside request: ${request.url()}`);
      });
      return page;
    });
    expect(
      faults.filter(
        (fault) => !expectedErrors.some((expected) => expected.test(fault)),
      ),
    ).toEqual([]);
  },

  page: async ({ page, server, watch }, use) => {
    await accept(page, server.ownerLink, "owner");
    await use(watch(page));
  },

  newPage: async ({ browser, server, watch }, use) => {
    const contexts: BrowserContext[] = [];
    await use(async () => {
      const context = await browser.newContext({ baseURL: server.url });
      contexts.push(context);
      return watch(await context.newPage());
    });
    await Promise.all(contexts.map((context) => context.close()));
  },

  outsider: async ({ newPage }, use) => use(await newPage()),

  join: ({ server, newPage }, use) =>
    use(async (name, role) => {
      const page = await newPage();
      await accept(page, await server.command("people", "invite", role), name);
      return page;
    }),

  openForm: ({ page, endpoint }, use) =>
    use(async (fields) => {
      const scripted = {
        model: "scripted",
        "model.endpoint": endpoint.url,
        benchmarks: "cases",
        strategies: "zero-shot,few-shot",
      };
      await visit(
        page,
        `/new?${new URLSearchParams({ ...scripted, ...fields })}`,
      );
    }),

  launch: ({ page, openForm }, use) =>
    use(async (fields) => {
      await openForm(fields);
      await pressLaunch(page);
    }),
});

async function accept(
  page: Page,
  invitation: string,
  name: string,
): Promise<void> {
  const joined = await page.request.post(invitation, {
    form: { name, password: PASSWORD },
    maxRedirects: 0,
  });
  expect(joined.status()).toBe(303);
}

/** Creates a link in the Share dialog, and returns it. */
export async function share(
  page: Page,
  { withComments = false } = {},
): Promise<string> {
  await page.getByRole("button", { name: "Share", exact: true }).click();
  const dialog = page.getByRole("dialog", { name: "Share" });
  await dialog.getByLabel("Show comments").setChecked(withComments);
  await dialog.getByRole("button", { name: "Create link" }).click();
  // The new link's field gets the focus.
  const link = await dialog.locator(".secret input:focus").inputValue();
  await dialog.getByRole("button", { name: "Close" }).click();
  return link;
}

/** Loads a page, or the current one again, and waits until its WebAssembly has taken over. */
export async function visit(page: Page, url?: string): Promise<void> {
  await (url === undefined ? page.reload() : page.goto(url));
  await expect(page.locator("fieldset.page")).not.toHaveAttribute("disabled");
}

export async function pressLaunch(page: Page): Promise<void> {
  await page.getByRole("button", { name: "Launch the run" }).click();
  await expect(page).toHaveURL(/\/runs\/\d+$/);
}

export async function expectStatus(
  page: Page,
  status: string,
  timeout = 60_000,
): Promise<void> {
  await expect(page.locator(".byline .status")).toHaveText(status, { timeout });
}

/** Opens a section of the run on show, and waits for its data. */
export async function openSection(
  page: Page,
  name: "Overview" | "Questions" | "Analyses" | "Review" | "Provenance",
): Promise<void> {
  const tab = page
    .getByRole("navigation", { name: "Sections" })
    .getByRole("link", { name });
  await tab.click();
  await expect(tab).toHaveAttribute("aria-current");
  await expect(page.locator(".loading")).toHaveCount(0);
}

export function rung(page: Page, strategy: string): Locator {
  return page.locator("li.rung").filter({
    has: page.getByRole("heading", { name: strategy, exact: true }),
  });
}

export function fold(within: Page | Locator, title: string): Locator {
  return within.locator("summary").filter({ hasText: title });
}

/** Checks that loading the URL afresh gives what is shown now. */
export async function expectSameAfterReload(page: Page): Promise<void> {
  const main = page.getByRole("main");
  // Charts and the review arrive after the rest.
  let before = "";
  await expect
    .poll(
      async () => {
        const last = before;
        before = await main.ariaSnapshot();
        return before === last;
      },
      { intervals: [1000] },
    )
    .toBe(true);
  await visit(page);
  await expect.poll(() => main.ariaSnapshot()).toBe(before);
}

/** Checks that the page passes axe, and fits the window. */
export async function expectAccessible(page: Page): Promise<void> {
  const { violations } = await new AxeBuilder({ page }).analyze();
  const faults = violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html }) => `${id}: ${html}`),
  );
  expect.soft(faults, page.url()).toEqual([]);
  const overflow = await page.evaluate(
    () => document.documentElement.scrollWidth - window.innerWidth,
  );
  expect.soft(overflow, page.url()).toBeLessThanOrEqual(0);
}

/** The same in dark at a phone's width, and then in light at a desk's. */
export async function expectAccessibleEverywhere(page: Page): Promise<void> {
  for (const [colorScheme, width] of [
    ["dark", 390],
    ["light", 1280],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 900 });
    await expectAccessible(page);
  }
}
