// The keyboard. A control with `data-key` answers to that key while it is shown.

function articleKeys({ target, shiftKey }) {
  const along = () =>
    shiftKey && state.selected ? chainOf(state.sheet, state.selected) : state.shown;
  const across = (by) => () => (picked.byKeys ? movePick(by, shiftKey) : step(along(), by));
  const focused = state.sheet.marks[target.dataset.mark];
  return {
    arrowright: across(1),
    arrowleft: across(-1),
    arrowdown: picked.byKeys && across(10),
    arrowup: picked.byKeys && across(-10),
    enter: focused && (() => select(focused)),
    " ": focused && (() => select(focused)),
    escape: () => select(null),
    n: () => byId("near").click(),
    e: () => stepError(shiftKey ? -1 : 1),
    w: isServed && startPicking,
    k: isServed && (() => setChecked(!state.sheet.checked)),
    "[": () => openDocument(state.place - 1),
    "]": () => openDocument(state.place + 1),
  };
}

function actionFor(event) {
  const key = event.key.toLowerCase();
  const { target } = event;
  const hasOwnEnter = key === "enter" && target.matches("button:not([data-cell]), a, summary");
  const control = !hasOwnEnter && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (control && control.offsetParent && !control.closest("[inert]")) {
    return () => (control.matches("input") ? (control.focus(), control.select()) : control.click());
  }
  if (key === "/" && !byId("views").hidden) return () => byId("to-search").click();
  if (document.body.matches(".table"))
    return key === "escape" && (() => changePlace({ row: "", cell: "" }));
  return document.body.matches(".article") && state.sheet && articleKeys(event)[key];
}

// A key that is pressed while a change is being saved is meant for what that will show.
const waitingKeys = [];

function holdKey(event) {
  const isPlain = /^(.|Enter|Escape|Backspace|Arrow.*)$/u.test(event.key);
  if (!unanswered || !isPlain || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  event.stopPropagation();
  waitingKeys.push({ key: event.key, shiftKey: event.shiftKey, bubbles: true, cancelable: true });
}

function replayKeys() {
  if (byId("status").matches(".failed")) waitingKeys.length = 0;
  while (waitingKeys.length && !unanswered) {
    const [pressed, field] = [waitingKeys.shift(), document.activeElement];
    if (!field.dispatchEvent(new KeyboardEvent("keydown", pressed))) continue;
    if (!field.matches("input[data-key]")) continue;
    if (pressed.key === "Enter") field.form.requestSubmit();
    else if (pressed.key === "Backspace") field.value = field.value.slice(0, -1);
    else if (/^.$/u.test(pressed.key))
      field.setRangeText(pressed.key, field.selectionStart, field.selectionEnd, "end");
  }
}

function onKey(event) {
  const { key, target } = event;
  const isTyping = target.matches("input:not([type=checkbox]), select:not(#documents)");
  if (isTyping) {
    if (key === "Escape")
      (document.querySelector("#rows [aria-current]") ?? state.tabStop)?.focus();
    return;
  }
  if (target.matches("#documents") && /^(Arrow|Enter| $)/.test(key)) return;
  const isUndo = isServed && key === "z" && (event.ctrlKey || event.metaKey);
  const isShortcut = event.metaKey || ((event.ctrlKey || event.altKey) && !"[]".includes(key));
  const action = (isUndo || !isShortcut) && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
}
