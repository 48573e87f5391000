// Which view is shown, and the wiring of the page's fixed controls.

const pageTitle = document.title;
const VIEWS = {
  table: ["to-table", showTable],
  article: ["to-articles", showArticle],
  search: ["to-search", showSearch],
};

function go(place, isStep = false) {
  remember(place, isStep);
  return show(place);
}

async function show(place) {
  const start = index.hasTable ? "table" : "article";
  const view = place.document ? "article" : place.view === "search" ? "search" : start;
  const isArriving = !document.body.classList.contains(view);
  for (const [name, [tab]] of Object.entries(VIEWS)) {
    document.body.classList.toggle(name, name === view);
    byId(tab).setAttribute("aria-current", name === view ? "page" : "false");
  }
  if (isArriving && isServed) table.isStale = true; // another tab or run may have changed it
  if (view === "article" && !documentCount) return;
  await VIEWS[view][1](place, isArriving).catch((error) => {
    if (!isServed) throw error;
    say(error.message, "failed");
  });
}

function onClick(event) {
  const { target } = event;
  const link = target.closest("a[data-go]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    return go(placeIn(link.getAttribute("href")), true);
  }
  if (!document.body.matches(".article") || !state.sheet) return;
  const mark = target.closest("[data-select]")?.dataset.select;
  if (isKnown(mark)) select(state.sheet.marks[mark] ?? null);
  else if (getSelection().isCollapsed) selectClicked(target);
}

byId("notes").textContent = documentCount ? index.notes.join(" ") : "There are no documents.";
byId("notes").hidden = !byId("notes").textContent;
byId("chooser").hidden = documentCount < 2;
byId("views").hidden = !index.hasTable && !standsAlone;
byId("to-table").hidden = !index.hasTable;
document.body.classList.toggle("served", isServed);
paintChooser();
paintUndo();

const listen = (id, event, listener) => byId(id).addEventListener(event, listener);
listen("documents", "change", ({ target }) => openDocument(target.selectedIndex));
listen("previous", "click", () => openDocument(state.place - 1));
listen("next", "click", () => openDocument(state.place + 1));
listen("near", "change", repaintText);
listen("rows", "keydown", onCellKey);
listen("table-search", "input", ({ target }) => changePlace({ q: target.value }));
listen("filters", "input", onFilter);
listen("filters", "submit", (event) => event.preventDefault());
listen("checked", "change", ({ target }) => setChecked(target.checked));
listen("undo", "click", undo);
listen("next-doubt", "click", nextDoubt);
document.addEventListener("click", onClick);
document.addEventListener("pointerover", onPoint);
document.addEventListener("focusin", onPoint);
document.addEventListener("keydown", holdKey, true);
document.addEventListener("keydown", onKey);
if (isServed) document.addEventListener("selectionchange", onSelectionChange);
new ResizeObserver(() => state.sheet && paintArc(state.sheet, state.selected)).observe(
  byId("leaf"),
);
addEventListener("popstate", () => show(placeNow()));

// A review goes on at its last change.
const lastChange = !location.hash && undoable.at(-1);
await (lastChange ? go(placeOf(lastChange.place)) : show(placeNow()));
