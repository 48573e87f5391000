// The table of events or incidents: searched, sorted, and with the evidence for each cell.

const PAGE_OF_ROWS = 100;
const IN_THE_INSPECTOR = ["sentence", "sources", "main_sources", "salience", "other_arguments"];
const nameOfColumn = (column) => column.replaceAll("_", " ");
const cellText = (cell) => (Array.isArray(cell) ? cell.join("; ") : String(cell ?? ""));
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

async function openTable(index, source, go) {
  const { columns, rows: lists } = await source.table();
  const rows = lists.map((cells, number) => {
    const row = Object.fromEntries(columns.map((column, place) => [column, cells[place]]));
    return { ...row, number, id: cells[0], words: cells.map(cellText).join("\n").toLowerCase() };
  });
  const shownColumns = columns
    .slice(1)
    .filter((name) => !IN_THE_INSPECTOR.includes(name) && rows.some((row) => cellText(row[name])));
  const documents = new Map(index.documents.map(({ id }, place) => [id, place + 1]));
  const change = (changes, isStep) => go({ ...placeNow(), ...changes }, isStep);
  const toggle = (key) => (value) => change({ [key]: placeNow()[key] === value ? "" : value });
  let most = PAGE_OF_ROWS;
  let painted = null;

  function matching({ q = "", type, period }) {
    const words = q.toLowerCase().split(/\s+/).filter(Boolean);
    return rows.filter(
      (row) =>
        words.every((word) => row.words.includes(word)) &&
        (!type || row.type === type) &&
        (!period || row.date?.startsWith(period)),
    );
  }

  // Empty cells come last either way.
  function sorted(found, sort = "") {
    const column = sort.replace(/^-/, "");
    if (!columns.includes(column)) return found;
    const keyed = found.map((row) => [cellText(row[column]), row]);
    const sign = sort.startsWith("-") ? -1 : 1;
    keyed.sort(([a], [b]) => !a - !b || sign * collator.compare(a, b));
    return keyed.map(([, row]) => row);
  }

  function header(column, sort) {
    const order = { [column]: "ascending", [`-${column}`]: "descending" }[sort];
    const next = { ascending: `-${column}`, descending: "" }[order] ?? column;
    const button = { "data-sort": column, onclick: () => change({ sort: next }) };
    return html("th", { scope: "col", "aria-sort": order }, html("button", button, nameOfColumn(column)));
  }

  function line(row) {
    const cell = (column) => {
      const open = () => change({ row: row.id, cell: column });
      const text = cellText(row[column]);
      const state = { "data-cell": column, tabindex: column === "label" ? 0 : -1, onclick: open };
      return html("td", { class: typeof row[column] === "number" && "figure" }, html("button", state, text));
    };
    return html("tr", { "data-row": row.id }, shownColumns.map(cell));
  }

  function paintRows(place) {
    const found = sorted(matching(place), place.sort);
    const focused = document.activeElement?.dataset.sort;
    const showMore = () => {
      most += 5 * PAGE_OF_ROWS;
      paintRows(placeNow());
    };
    refill(
      byId("charts"),
      timeChart(matching({ ...place, period: "" }), place.period, toggle("period")),
      typeChart(matching({ ...place, type: "" }), place.type, toggle("type")),
    );
    refill(
      byId("rows"),
      html(
        "table",
        {},
        html("thead", {}, html("tr", {}, shownColumns.map((name) => header(name, place.sort)))),
        html("tbody", {}, found.slice(0, most).map(line)),
      ),
      found.length > most && html("button", { class: "chip", onclick: showMore }, "Show more"),
    );
    byId("rows").querySelector(`[data-sort="${focused}"]`)?.focus();
    const all = counted(rows.length, columns[0]);
    byId("table-count").textContent = found.length < rows.length ? `${found.length} of ${all}` : all;
  }

  function quote([name, start, end, sentence]) {
    const document = documents.get(name);
    const link = { href: addressOf({ document, at: `${start}-${end}` }), "data-go": "" };
    return html("li", {}, html(document ? "a" : "span", document ? link : {}, sentence), " ", quiet(name));
  }

  function values(column, found, isOpen) {
    const value = ([words, chosen, quotes, more]) => [
      html("p", { class: !chosen && "quiet" }, html("b", {}, String(words)), !chosen && " (not chosen)"),
      html("ul", { class: "quotes" }, quotes.map(quote), more > 0 && html("li", {}, quiet(`and ${more} more`))),
    ];
    const chosen = found.filter((one) => one[1]).map(([words]) => words);
    return html(
      "details",
      { open: isOpen, "data-evidence": column },
      html("summary", { class: "entry" }, quiet(nameOfColumn(column)), html("span", { class: "cut" }, cellText(chosen) || "unknown")),
      html("div", {}, found.map(value)),
    );
  }

  async function paintEvidence(place) {
    const row = rows.find(({ id }) => id === place.row);
    document.body.classList.toggle("selecting", Boolean(row));
    byId("rows").querySelector("[aria-current]")?.removeAttribute("aria-current");
    if (!row) {
      const without = index.withoutRow.length > 0 && `No row came from: ${index.withoutRow.join(", ")}`;
      const lines = ["Select a cell to see the sentences that it came from.", without].filter(Boolean);
      return refill(byId("inspector"), lines.map((words) => html("p", { class: "guide" }, words)));
    }
    const path = `[data-row="${CSS.escape(row.id)}"] [data-cell="${CSS.escape(place.cell ?? "")}"]`;
    byId("rows").querySelector(path)?.setAttribute("aria-current", "true");
    const evidence = Object.entries(await source.evidence(row.number)).filter(([, found]) => found.length);
    evidence.sort(([a], [b]) => (b === place.cell) - (a === place.cell));
    const article = (name) =>
      html("a", { class: "chip cut", href: addressOf({ document: documents.get(name) }), "data-go": "" }, name);
    const other = (id) => html("a", { class: "chip", href: addressOf({ row: id }), "data-go": "" }, id);
    refill(
      byId("inspector"),
      html(
        "section",
        { class: "heading" },
        html("h2", {}, row.label),
        html("button", { class: "close", "aria-label": "Close", onclick: () => change({ row: "", cell: "" }) }, "×"),
        html("p", { class: "facts" }, quiet(row.id)),
        html("p", {}, row.sentence),
        row.may_be_same_as?.length > 0 && html("p", { class: "kindred" }, quiet("May be the same as"), row.may_be_same_as.map(other)),
      ),
      html("section", {}, html("h3", {}, "Evidence"), evidence.map(([column, found]) => values(column, found, column === place.cell))),
      html("section", {}, html("h3", {}, "Articles"), html("p", { class: "kindred" }, row.sources.slice(0, 200).map(article))),
    );
    byId("inspector").scrollTop = 0;
  }

  function onKey(event) {
    const [down, right] = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key] ?? [];
    const cell = event.target.closest("td");
    if (!cell || down === undefined || event.altKey) return;
    const row = cell.closest("table").rows[cell.parentElement.rowIndex + down];
    row?.cells[cell.cellIndex + right]?.firstChild.focus();
    event.preventDefault();
  }

  byId("rows").addEventListener("keydown", onKey);
  byId("table-search").addEventListener("input", ({ target }) => change({ q: target.value }));
  return (place) => {
    const wanted = JSON.stringify([place.q, place.type, place.period, place.sort]);
    if (wanted !== painted) {
      [painted, most] = [wanted, PAGE_OF_ROWS];
      paintRows(place);
    }
    if (document.activeElement !== byId("table-search")) byId("table-search").value = place.q ?? "";
    return paintEvidence(place);
  };
}
