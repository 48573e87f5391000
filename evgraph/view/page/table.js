// The table of events or incidents: searched and sorted.

const PAGE_OF_ROWS = 100;
const IN_THE_INSPECTOR = [
  "sentence",
  "sources",
  "main_sources",
  "salience",
  "other_arguments",
  "disputes",
];
const nameOfColumn = (column) => column.replaceAll("_", " ");
const cellText = (cell) => (Array.isArray(cell) ? cell.join("; ") : String(cell ?? ""));
const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const table = { rows: null, isStale: true, painted: null, most: PAGE_OF_ROWS };

const changePlace = (changes, isStep) => go({ ...placeNow(), ...changes }, isStep);
const rowNamed = (name) => table.rows?.find(({ id }) => id === name);

async function loadTable() {
  const { columns, rows: lists, revisions, withoutRow, doubts } = await source.table();
  const rows = lists.map((cells, number) => {
    const row = Object.fromEntries(columns.map((column, place) => [column, cells[place]]));
    const words = cells.map(cellText).join("\n").toLowerCase();
    return { ...row, number, id: cells[0], words, revision: revisions?.[number] };
  });
  const isShown = (name) =>
    index.review?.cells.includes(name) ||
    (!IN_THE_INSPECTOR.includes(name) && rows.some((row) => cellText(row[name])));
  const shown = columns.slice(1).filter((name) => name !== "review" && isShown(name));
  if (table.rows) markChangedCells(table.rows, rows, shown);
  Object.assign(table, { columns, shown, rows, withoutRow, doubts, isStale: false, painted: null });
}

async function showTable(place) {
  if (table.isStale) await loadTable();
  if (!document.body.matches(".table")) return;
  const wanted = JSON.stringify([place.q, place.type, place.period, place.sort]);
  if (wanted !== table.painted) {
    if (table.painted) table.most = PAGE_OF_ROWS;
    table.painted = wanted;
    paintRows(place);
  }
  if (document.activeElement !== byId("table-search")) byId("table-search").value = place.q ?? "";
  byId("to-table").href = addressOf(place);
  await paintEvidence(place);
}

function matchingRows({ q = "", type, period }) {
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  return table.rows.filter(
    (row) =>
      words.every((word) => row.words.includes(word)) &&
      (!type || row.type === type) &&
      (!period || row.date?.startsWith(period)),
  );
}

// Empty cells come last either way.
function sortedRows(found, sort = "") {
  const column = sort.replace(/^-/, "");
  if (!table.columns.includes(column)) return found;
  const keyed = found.map((row) => [cellText(row[column]), row]);
  const sign = sort.startsWith("-") ? -1 : 1;
  keyed.sort(([a], [b]) => !a - !b || sign * collator.compare(a, b));
  return keyed.map(([, row]) => row);
}

function columnHeader(column, sort) {
  const order = { [column]: "ascending", [`-${column}`]: "descending" }[sort];
  const next = { ascending: `-${column}`, descending: "" }[order] ?? column;
  const attributes = { "data-sort": column, onclick: () => changePlace({ sort: next }) };
  return html(
    "th",
    { scope: "col", "aria-sort": order },
    html("button", attributes, nameOfColumn(column)),
  );
}

function tableLine(row) {
  const cell = (column) => {
    const onclick = () => changePlace({ row: row.id, cell: column });
    const attributes = { "data-cell": column, tabindex: column === "label" ? 0 : -1, onclick };
    const style = classes(
      typeof row[column] === "number" && "figure",
      row.changed?.has(column) && "changed",
    );
    const review =
      column === "label" && row.review && html("span", { class: `tag ${row.review}` }, row.review);
    return html("td", { class: style }, html("button", attributes, cellText(row[column]), review));
  };
  return html("tr", { "data-row": row.id }, table.shown.map(cell));
}

function paintRows(place) {
  const found = sortedRows(matchingRows(place), place.sort);
  const focused = document.activeElement?.dataset.sort;
  const toggle = (key) => (value) => changePlace({ [key]: placeNow()[key] === value ? "" : value });
  const showMore = () => {
    table.most += 5 * PAGE_OF_ROWS;
    paintRows(placeNow());
  };
  const isAlsoShown = (row, rank) => rank < table.most || row.id === place.row;
  refill(
    byId("charts"),
    timeChart(matchingRows({ ...place, period: "" }), place.period, toggle("period")),
    typeChart(matchingRows({ ...place, type: "" }), place.type, toggle("type")),
  );
  refill(
    byId("rows"),
    html(
      "table",
      {},
      html(
        "thead",
        {},
        html(
          "tr",
          {},
          table.shown.map((name) => columnHeader(name, place.sort)),
        ),
      ),
      html("tbody", {}, found.filter(isAlsoShown).map(tableLine)),
    ),
    found.length > table.most && html("button", { class: "chip", onclick: showMore }, "Show more"),
  );
  byId("rows").querySelector(`[data-sort="${focused}"]`)?.focus();
  const all = counted(table.rows.length, table.columns[0]);
  byId("table-count").textContent =
    found.length < table.rows.length ? `${found.length} of ${all}` : all;
}

function onCellKey(event) {
  const moves = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
  const [down, right] = moves[event.key] ?? [];
  const cell = event.target.closest("td");
  if (!cell || down === undefined || event.altKey) return;
  const row = cell.closest("table").rows[cell.parentElement.rowIndex + down];
  const next = row?.cells[cell.cellIndex + right]?.firstChild;
  next?.focus();
  if (placeNow().row && next?.dataset.cell) next.click(); // so that keys act on the cell in focus
  event.preventDefault();
}
