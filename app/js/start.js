import init, { fetchPage, hydrate } from "./app.js";
import "./charts.js";
import "./drafts.js";
import "./menus.js";
import "./repeat-guard.js";

await init({ module_or_path: new URL("app_bg.wasm", import.meta.url) });
await fetchPage(location.pathname);
hydrate();
