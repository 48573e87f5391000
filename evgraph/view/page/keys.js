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
