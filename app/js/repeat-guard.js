// Discards the second click of a double click, and a held or repeated Enter or Space.
// By then another control may be under the pointer or have the focus, so no component can do this.

const REPEAT_INTERVAL_MS = 500;
const TAP_RADIUS_PX = 24;
const ACTION_SELECTOR = "button, a[href], summary";
const MODIFIER_KEYS = ["Alt", "Control", "Meta", "Shift"];

let isTouch = false;
let previousClick;
let firstAction;
let previousKeyDown;

function listen(type, listener) {
  addEventListener(type, listener, { capture: true });
}

function discard(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function followsQuickly(previous, event) {
  return event.timeStamp - previous?.timeStamp < REPEAT_INTERVAL_MS;
}

// Not every touch browser counts taps in `detail`.
function isRepeatedTap(event) {
  return (
    isTouch &&
    followsQuickly(previousClick, event) &&
    Math.hypot(event.x - previousClick.x, event.y - previousClick.y) <
      TAP_RADIUS_PX
  );
}

listen("pointerdown", (event) => {
  isTouch = event.pointerType === "touch";
  previousKeyDown = undefined;
});

listen("click", (event) => {
  // The keyboard and scripts click with a `detail` of 0.
  if (event.detail === 0) return;
  const isRepeat = event.detail > 1 || isRepeatedTap(event);
  const action = event.target.closest(ACTION_SELECTOR);
  previousClick = event;
  if (!isRepeat) {
    firstAction = action;
    return;
  }
  const isPaging =
    event.detail > 2 && action === firstAction && action?.matches(".pager a");
  if ((action || firstAction) && !isPaging) discard(event);
});

listen("input", () => (previousKeyDown = undefined));

listen("keydown", (event) => {
  const { key, target } = event;
  if (MODIFIER_KEYS.includes(key)) return;
  const isActivation =
    key === "Enter"
      ? event.ctrlKey || event.metaKey || !target.matches("textarea, select")
      : key === " " && target.matches("button");
  const isRepeat = event.repeat || followsQuickly(previousKeyDown, event);
  previousKeyDown = isActivation && !event.isComposing ? event : undefined;
  if (previousKeyDown && isRepeat) discard(event);
});
