// Storage for src/review/draft.rs. Without localStorage, drafts last until the page is reloaded.

const KEY_PREFIX = "medladder-draft:";
const MAX_AGE_MS = 30 * 24 * 60 * 60 * 1000;

const unstoredDrafts = new Map();

try {
  for (const [key, json] of Object.entries(localStorage))
    if (
      key.startsWith(KEY_PREFIX) &&
      Date.now() - JSON.parse(json).savedAt > MAX_AGE_MS
    )
      localStorage.removeItem(key);
} catch {
  // The browser blocks localStorage.
}

globalThis.medladderDrafts = {
  load(key) {
    if (unstoredDrafts.has(key)) return unstoredDrafts.get(key);
    try {
      return JSON.parse(localStorage.getItem(KEY_PREFIX + key))?.text ?? "";
    } catch {
      return "";
    }
  },

  save(key, text) {
    try {
      const json = JSON.stringify({ text, savedAt: Date.now() });
      if (text) localStorage.setItem(KEY_PREFIX + key, json);
      else localStorage.removeItem(KEY_PREFIX + key);
      unstoredDrafts.delete(key);
    } catch {
      unstoredDrafts.set(key, text);
    }
  },
};
