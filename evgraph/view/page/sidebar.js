// The lists of chains and of errors.

function paintSidebar(sheet, place) {
  const sides = sheet.mistakes ? [...new Set(index.classes.map(({ side }) => side))] : [];
  refill(
    byId("sidebar"),
    sides.map((side) => mistakesSection(sheet, place, side)),
    sheet.mistakes &&
      html("section", {}, html("p", { class: "quiet" }, `Protocol: ${index.protocol}.`)),
    chainsSection(sheet),
    html(
      "details",
      { class: "key guide" },
      html("summary", { class: "entry" }, "What the marks mean ›"),
      html("dl", {}, markEntries(sheet)),
    ),
  );
}

function chainsSection(sheet) {
  const distinct = (values) => [...new Set(values.filter(Boolean))].join(", ");
  const entries = sheet.chains.map((numbers, chain) => {
    const marks = marksOf(sheet, numbers);
    const words = distinct(marks.map((mark) => mark.words.toLowerCase()));
    const types = distinct(marks.map((mark) => mark.type));
    const entry = html(
      "button",
      { class: "entry", "data-select": numbers[0], "data-chain": chain, title: words },
      html("span", { class: `badge ${hueOf(chain)}` }, String(chain + 1)),
      html("span", { class: "cut" }, words, html("small", { class: "cut" }, types)),
      html("span", { class: "quiet figure" }, String(marks.length)),
    );
    return html("li", {}, entry);
  });
  const list = entries.length
    ? html("ul", {}, entries)
    : html("p", { class: "quiet" }, "No event is mentioned twice.");
  return html("section", {}, html("h3", {}, "Chains"), list);
}

function mistakesSection(sheet, place, side) {
  const scope = index.documents.length > 1 && html("span", { class: "scope" }, "here / all");
  return html(
    "section",
    {},
    html("h3", {}, `${side} errors`, scope),
    index.classes
      .filter((kind) => kind.side === side)
      .map((kind) => mistakeClass(sheet, place, kind)),
  );
}

function mistakeClass(sheet, place, { kind, title, meaning, total, pruned }) {
  const here = sheet.mistakes.filter((mistake) => mistake.kind === kind);
  here.sort((a, b) => sheet.marks[a.mark].start - sheet.marks[b.mark].start);
  const several = index.documents.length > 1;
  const isElsewhere = index.documents.some(({ mistakes }, n) => n !== place && mistakes?.[kind]);
  const entry = ({ mark, other, pruned: rule }, rank) =>
    html(
      "button",
      { class: "entry", "data-point": mark, onclick: () => showError(rank) },
      html(
        "span",
        { class: "cut" },
        sheet.marks[mark].words,
        isKnown(other) && quiet(` → ${sheet.marks[other].words}`),
      ),
      rule && html("span", { class: "tag" }, "pruned"),
    );
  // One class is open at a time, and stays so from one document to the next.
  const onclick = ({ currentTarget }) =>
    chooseErrors(currentTarget.parentElement.open ? null : kind);
  return html(
    "details",
    {
      "data-class": kind,
      class: !here.length && "none",
      name: "errors",
      open: stepping.kind === kind,
    },
    html(
      "summary",
      { class: "entry", onclick },
      html(
        "span",
        { class: "name" },
        title,
        pruned > 0 && html("small", {}, `${pruned}${several ? " in all" : ""} lost to pruning`),
      ),
      html("span", { class: "figure" }, String(here.length), several && quiet(` / ${total}`)),
    ),
    html(
      "div",
      {},
      html("p", { class: "quiet" }, meaning),
      here.map(entry),
      isElsewhere &&
        html(
          "button",
          { class: "entry onward", onclick: () => errorInAnother(1) },
          "Next document with these ›",
        ),
    ),
  );
}

function markCurrentChain(mark) {
  const sidebar = byId("sidebar");
  sidebar.querySelector("[aria-current]")?.removeAttribute("aria-current");
  sidebar.querySelector(`[data-chain="${mark?.chain}"]`)?.setAttribute("aria-current", "true");
}
