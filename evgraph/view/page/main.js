// What is open and selected, and the mouse and keys that change it.

const index = await source.index();
const state = { place: -1, sheet: null, shown: [], selected: null, tabStop: null };
const pageTitle = document.title;
const documentCount = index.documents.length;
const showTable = index.hasTable && (await openTable(index, source, go));

function go(place, isStep = false) {
  remember(place, isStep);
  return show(place);
}

const openDocument = (place) => place >= 0 && place < documentCount && go({ document: place + 1 }, true);

async function show(place) {
  const isTable = Boolean(showTable) && !place.document;
  document.body.classList.toggle("table", isTable);
  byId(isTable ? "to-articles" : "to-table").removeAttribute("aria-current");
  byId(isTable ? "to-table" : "to-articles").setAttribute("aria-current", "page");
  if (isTable) {
    document.title = pageTitle;
    byId("to-table").href = addressOf(place);
    return showTable(place);
  }
  if (!documentCount) return;
  const number = Math.min(place.document ?? 1, documentCount) - 1;
  if (number !== state.place && !(await paintDocument(number))) return;
  const { id, title } = index.documents[number];
  document.title = `${title || id || "Document"} · ${pageTitle}`;
  byId("to-articles").href = addressOf({ document: number + 1 });
  showSpan(place.at?.split("-").map(Number));
  document.body.dataset.document = number;
}

async function paintDocument(place) {
  state.place = byId("documents").selectedIndex = place;
  const sheet = openSheet(await source.sheet(place));
  if (state.place !== place) return false; // another was asked for meanwhile
  Object.assign(state, { sheet, selected: null });
  byId("previous").disabled = place === 0;
  byId("next").disabled = place === documentCount - 1;
  byId("near-switch").hidden = !sheet.marks.some((mark) => mark.kind === "near" && !mark.isRival);
  byId("summary").textContent = summaryOf(sheet, place);
  document.body.classList.toggle("plain", !sheet.marks.some((mark) => mark.workings));
  paintSidebar(index, sheet, place);
  repaintText();
  byId("reader").scrollTop = 0;
  if (standsAlone) byId("reader").focus({ preventScroll: true }); // so that PageDown scrolls it
  return true;
}

// Other words than a mention's are marked, and select the mention whose argument they are.
function showSpan([start, end] = []) {
  CSS.highlights?.clear();
  const touches = (from, to) => from < end && start < to;
  const own = state.sheet.marks.find((mark) => mark.start === start && mark.end === end);
  const mark =
    own ??
    state.shown.find((one) => one.arguments?.some(([, from, to]) => touches(from, to))) ??
    state.shown.find((one) => touches(one.start, one.end));
  paintSelection(mark ?? null);
  if (own || !(start < end)) return;
  const range = rangeOf(state.sheet, start, end);
  CSS.highlights?.set("quote", new Highlight(range));
  reveal(range);
}

function summaryOf(sheet, place) {
  const mentions = sheet.marks.filter((mark) => mark.kind === "mention").length;
  const parts = [documentCount > 1 ? `${place + 1} of ${documentCount}` : index.documents[0].id];
  if (!sheet.annotated) parts.push("not annotated");
  else parts.push(counted(mentions, "mention"), counted(sheet.chains.length, "chain"));
  if (sheet.mistakes) parts.push(counted(sheet.mistakes.length, "error"));
  return parts.filter(Boolean).join(" · ");
}

function repaintText() {
  const near = byId("near").checked;
  const { sheet, selected } = state;
  state.shown = sheet.inOrder.filter(
    (mark) => mark.kind !== "near" || mark === selected || (near && !mark.isRival),
  );
  paintText(sheet, state.shown);
  moveTabStop(selected ?? state.shown[0]);
  if (selected) highlight(sheet, selected, true);
  paintArc(sheet, selected);
}

// The text is one stop for the Tab key, and the arrows move within it.
function moveTabStop(mark) {
  if (state.tabStop) state.tabStop.tabIndex = -1;
  state.tabStop = mark?.elements[0];
  if (state.tabStop) state.tabStop.tabIndex = 0;
}

function select(mark) {
  CSS.highlights?.clear();
  remember({ document: state.place + 1, at: mark && `${mark.start}-${mark.end}` });
  paintSelection(mark);
}

function paintSelection(mark) {
  const { sheet, selected: before } = state;
  if (before) highlight(sheet, before, false);
  state.selected = mark;
  if (before?.kind === "near" || mark?.kind === "near") repaintText();
  document.body.classList.toggle("selecting", Boolean(mark));
  paintInspector(index, sheet, mark);
  byId("inspector").scrollTop = 0;
  markCurrentChain(mark);
  paintArc(sheet, mark);
  if (!mark) return before?.elements[0]?.focus({ preventScroll: true });
  highlight(sheet, mark, true);
  moveTabStop(mark);
  state.tabStop.focus({ preventScroll: true });
  reveal(state.tabStop);
}

// Not scrollIntoView, which would also scroll a notebook around the frame.
function reveal(element) {
  const reader = byId("reader");
  const [box, frame] = [element, reader].map((node) => node.getBoundingClientRect());
  if (box.top < frame.top + 8 || box.bottom > frame.bottom - 8) {
    reader.scrollTop += box.top - frame.top - frame.height / 2;
  }
}

function step(marks, by) {
  const place = marks.indexOf(state.selected);
  const next = place < 0 ? marks.at(by > 0 ? 0 : -1) : marks[place + by];
  if (next) select(next);
}

function selectNextError() {
  const place = state.shown.indexOf(state.selected);
  const onward = [...state.shown.slice(place + 1), ...state.shown];
  const next = onward.find((mark) => mark.mistakes.length);
  if (next) select(next);
}

// A second click on marks that lie one within another takes the next one out.
function selectClicked(target) {
  const nested = [];
  for (let node = target; (node = node.closest("[data-mark]")); node = node.parentElement) {
    nested.push(state.sheet.marks[node.dataset.mark]);
  }
  if (nested.length) select(nested[(nested.indexOf(state.selected) + 1) % nested.length]);
}

function onClick(event) {
  const { target } = event;
  const link = target.closest("a[data-go]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    return go(placeIn(link.getAttribute("href")), true);
  }
  if (document.body.matches(".table") || !state.sheet) return;
  const { select: mark, open } = target.closest("[data-select], [data-open]")?.dataset ?? {};
  if (isKnown(open)) openDocument(Number(open));
  else if (isKnown(mark)) select(state.sheet.marks[mark] ?? null);
  else if (getSelection().isCollapsed) selectClicked(target);
}

// Shows in the text which mark a button stands for.
function onPoint({ target }) {
  for (const element of byId("text").querySelectorAll(".pointed"))
    element.classList.remove("pointed");
  const data = target.closest("[data-select], [data-point]")?.dataset;
  const mark = state.sheet?.marks[data?.select ?? data?.point];
  for (const element of mark?.elements ?? []) element.classList.add("pointed");
}

function onKey(event) {
  const { key, target } = event;
  const isShortcut = (event.ctrlKey || event.altKey || event.metaKey) && !"[]".includes(key);
  if (!state.sheet || isShortcut || event.metaKey || target.matches("select, input[type=search]")) return;
  if (document.body.matches(".table")) return key === "Escape" && go({ ...placeNow(), row: "" });
  const along = () =>
    event.shiftKey && state.selected ? chainOf(state.sheet, state.selected) : state.shown;
  const focused = state.sheet.marks[target.dataset.mark];
  const action = {
    arrowright: () => step(along(), 1),
    arrowleft: () => step(along(), -1),
    enter: focused && (() => select(focused)),
    " ": focused && (() => select(focused)),
    escape: () => select(null),
    n: () => byId("near").click(),
    e: selectNextError,
    "[": () => openDocument(state.place - 1),
    "]": () => openDocument(state.place + 1),
  }[key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

byId("notes").textContent = documentCount ? index.notes.join(" ") : "There are no documents.";
byId("notes").hidden = !byId("notes").textContent;
byId("chooser").hidden = documentCount < 2;
byId("views").hidden = !showTable;
refill(
  byId("documents"),
  index.documents.map(({ id, title, date, mistakes }, place) => {
    const errors = Object.values(mistakes ?? {}).reduce((sum, count) => sum + count, 0);
    return html(
      "option",
      {},
      [id ?? `Document ${place + 1}`, date, title].filter(Boolean).join(" · "),
      mistakes && ` (${counted(errors, "error")})`,
    );
  }),
);
byId("documents").addEventListener("change", ({ target }) => openDocument(target.selectedIndex));
byId("previous").addEventListener("click", () => openDocument(state.place - 1));
byId("next").addEventListener("click", () => openDocument(state.place + 1));
byId("near").addEventListener("change", repaintText);
document.addEventListener("click", onClick);
document.addEventListener("pointerover", onPoint);
document.addEventListener("focusin", onPoint);
document.addEventListener("keydown", onKey);
new ResizeObserver(() => paintArc(state.sheet, state.selected)).observe(byId("leaf"));

addEventListener("popstate", () => show(placeNow()));
await show(placeNow());
