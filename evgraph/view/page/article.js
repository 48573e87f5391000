// The open article, and what is selected in it.

const state = { place: -1, sheet: null, shown: [], selected: null, tabStop: null };

const openDocument = (place) =>
  place >= 0 && place < documentCount && go({ document: place + 1 }, true);

async function showArticle(place, isArriving) {
  const number = Math.min(place.document ?? 1, documentCount) - 1;
  if (number !== state.place) {
    state.place = byId("documents").selectedIndex = number;
    delete document.body.dataset.document;
    state.sheet = null;
    const sheet = await source.sheet(number).catch((error) => {
      state.place = -1;
      throw error;
    });
    if (state.place !== number) return; // another was asked for meanwhile
    paintDocument(sheet);
    byId("reader").scrollTop = 0;
    isArriving = true;
  }
  if (!state.sheet) return;
  if (isArriving && standsAlone) byId("reader").focus({ preventScroll: true }); // for PageDown
  const { id, title } = index.documents[number];
  document.title = `${title || id || "Document"} · ${pageTitle}`;
  showSpan(place.at?.split("-").map(Number));
  document.body.dataset.document = number;
}

// With `before`, what differs from that is marked.
function paintDocument(data, before) {
  const sheet = openSheet(data);
  const { place } = Object.assign(state, { sheet, selected: null, lastStart: null });
  if (before) sheet.changes = markChanges(before, sheet);
  dropWords();
  byId("previous").disabled = place === 0;
  byId("next").disabled = place === documentCount - 1;
  byId("near-switch").hidden = !hasNearMisses(sheet);
  byId("checked").checked = sheet.checked;
  byId("summary").textContent = summaryOf(sheet, place);
  document.body.classList.toggle("plain", !isServed && !sheet.marks.some((mark) => mark.explained));
  paintSidebar(sheet, place);
  repaintText();
}

// Other words than a mention's are marked, and select the mention whose argument they are.
function showSpan([start, end] = []) {
  CSS.highlights?.delete("quote");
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
  if (sheet.checked && !isServed) parts.push("checked");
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
  CSS.highlights?.delete("quote");
  dropWords();
  remember({ document: state.place + 1, at: mark && `${mark.start}-${mark.end}` });
  paintSelection(mark);
}

function paintSelection(mark) {
  const { sheet, selected: before } = state;
  if (before) highlight(sheet, before, false);
  state.selected = mark;
  byId("to-articles").href = addressOf({
    document: state.place + 1,
    at: mark && spanOf(mark).join("-"),
  });
  if (before?.kind === "near" || mark?.kind === "near") repaintText();
  document.body.classList.toggle("selecting", Boolean(mark));
  paintInspector(sheet, mark);
  byId("inspector").scrollTop = 0;
  markCurrentChain(mark);
  paintArc(sheet, mark);
  paintPrompt();
  if (!mark) return before && (before.elements[0] ?? byId("reader")).focus({ preventScroll: true });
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
  const isBeyond = ({ start }) => !isKnown(state.lastStart) || by * (start - state.lastStart) > 0;
  const nearest = by > 0 ? marks.find(isBeyond) : marks.findLast(isBeyond);
  const next = place < 0 ? nearest : marks[place + by];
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

// Shows in the text which mark a button stands for.
function onPoint({ target }) {
  for (const element of byId("text").querySelectorAll(".pointed"))
    element.classList.remove("pointed");
  const data = target.closest?.("[data-select], [data-point]")?.dataset;
  const mark = state.sheet?.marks[data?.select ?? data?.point];
  for (const element of mark?.elements ?? []) element.classList.add("pointed");
}

function paintChooser() {
  const option = ({ id, title, date, mistakes, checked }, place) => {
    const errors = Object.values(mistakes ?? {}).reduce((sum, count) => sum + count, 0);
    const name = [title, date, id ?? `Document ${place + 1}`].filter(Boolean).join(" · ");
    return html("option", {}, checked && "✓ ", name, mistakes && ` (${counted(errors, "error")})`);
  };
  refill(byId("documents"), index.documents.map(option));
  byId("documents").selectedIndex = state.place;
}
