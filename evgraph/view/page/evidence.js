// The selected row of the table: the sentences behind each cell, and its articles.

const MOST_ARTICLES = 200;

function articleLink(name, attributes, words, at) {
  if (!placesByName.has(name)) return html("span", attributes, words);
  const href = addressOf({ document: placesByName.get(name) + 1, at });
  return html("a", { ...attributes, href, "data-go": "" }, words);
}

function cellEvidence(column, found, isOpen) {
  const quote = ([name, start, end, sentence]) =>
    html("li", {}, articleLink(name, {}, sentence, `${start}-${end}`), " ", quiet(name));
  const value = ([words, chosen, quotes, more]) => [
    html(
      "p",
      { class: !chosen && "quiet" },
      html("b", {}, String(words)),
      !chosen && " (not chosen)",
      !quotes.length && " (entered in review)",
    ),
    html(
      "ul",
      { class: "quotes" },
      quotes.map(quote),
      more > 0 && html("li", {}, quiet(`and ${more} more`)),
    ),
  ];
  const chosen = cellText(found.filter((one) => one[1]).map(([words]) => words)) || "unknown";
  return html(
    "details",
    { open: isOpen, "data-evidence": column },
    html(
      "summary",
      { class: "entry" },
      quiet(nameOfColumn(column)),
      html("span", { class: "cut" }, chosen),
    ),
    html("div", {}, found.map(value)),
  );
}

function tableGuide() {
  const without = table.withoutRow.length > 0 && `No row came from: ${table.withoutRow.join(", ")}`;
  const lines = ["Select a cell to see the sentences that it came from.", without].filter(Boolean);
  return [isServed && doubtsSection(), lines.map((words) => html("p", { class: "guide" }, words))];
}

function markCurrentCell(row, place) {
  byId("rows").querySelector("[aria-current]")?.removeAttribute("aria-current");
  if (!row) return;
  const path = `[data-row="${CSS.escape(row.id)}"] [data-cell="${CSS.escape(place.cell || "label")}"]`;
  if (!byId("rows").querySelector(path)) paintRows(place); // it lies beyond those shown so far
  const cell = byId("rows").querySelector(path);
  cell?.setAttribute("aria-current", "true");
  if (!document.activeElement?.matches("#table input, #table th *, #charts *")) cell?.focus();
}

async function paintEvidence(place) {
  const row = rowNamed(place.row);
  document.title = row ? `${row.label} · ${pageTitle}` : pageTitle;
  document.body.classList.toggle("selecting", Boolean(row));
  markCurrentCell(row, place);
  paintPrompt();
  if (!row) return refill(byId("inspector"), tableGuide());
  byId("inspector").inert = true; // it still shows the row before
  const { evidence, members } = await source
    .row(row)
    .finally(() => (byId("inspector").inert = false));
  if (addressOf(place) !== addressOf(placeNow())) return;
  const cells = Object.entries(evidence).filter(([, found]) => found.length);
  cells.sort(([a], [b]) => (b === place.cell) - (a === place.cell));
  const twin = (id) =>
    html(
      "p",
      { class: "kindred" },
      quiet("May be the same as"),
      html(
        "a",
        { class: "chip cut", href: addressOf({ row: id }), "data-go": "" },
        rowNamed(id)?.label ?? id,
      ),
      isServed && twinControls(row, rowNamed(id)),
    );
  const close = () => changePlace({ row: "", cell: "" });
  const article = (name) => articleLink(name, { class: "chip cut" }, name);
  refill(
    byId("inspector"),
    html(
      "section",
      { class: "heading" },
      html("h2", {}, row.label),
      html("button", { class: "close", "aria-label": "Close", onclick: close }, "×"),
      html("p", { class: "facts" }, quiet(row.id), row.review && html("b", {}, row.review)),
      html("p", {}, row.sentence),
      row.disputes?.map((dispute) => html("p", { class: "mistake" }, `News disagrees. ${dispute}`)),
      row.may_be_same_as?.map(twin),
    ),
    isServed && rowControls(row, place.cell || "label", members),
    html(
      "section",
      {},
      html("h3", {}, "Evidence"),
      cells.map(([column, found]) => cellEvidence(column, found, column === place.cell)),
    ),
    html(
      "section",
      {},
      html("h3", {}, "Articles"),
      html("p", { class: "kindred" }, row.sources.slice(0, MOST_ARTICLES).map(article)),
    ),
  );
  byId("inspector").scrollTop = 0;
}
