// All that is known of the selected mark. An element with `data-select` selects another.

const MOST_CHIPS = 12;

let showsGraph = false; // stays as it is from one mention to the next

async function paintInspector(sheet, mark) {
  const inspector = byId("inspector");
  if (!mark) return refill(inspector, guide(sheet));
  const top = heading(sheet, mark);
  refill(inspector, top, isServed && mentionControls(sheet, mark));
  if (!mark.explained) return;
  // If another tab has changed the article, the next correction will say so.
  mark.workings ??= await source.workings(state.place, sheet, mark).catch(() => null);
  if (mark.workings && top.isConnected) inspector.append(reasonsSection(mark), rawSection(mark));
}

function rawSection(mark) {
  const { graph } = mark.workings;
  const ontoggle = ({ target }) => {
    showsGraph = target.open;
    const picture = target.querySelector(".graph");
    if (picture)
      picture.scrollLeft = picture.querySelector(".box.strong")?.getBoundingClientRect().left - 40;
  };
  return html(
    "details",
    { id: "raw", open: showsGraph, ontoggle },
    html("summary", {}, "The graph, and its beliefs before calibration"),
    beliefsSection(mark),
    graph && graphSection(graph, index.box),
  );
}

function heading(sheet, mark) {
  const fact = (name, value) => html("span", {}, quiet(`${name} `), html("b", {}, value));
  const overlapping = sheet.inOrder.filter(
    (other) => other !== mark && other.start < mark.end && mark.start < other.end,
  );
  const goldChain = mark.gold ? marksOf(sheet, sheet.goldChains[mark.gold.chain]) : [];
  return html(
    "section",
    { class: "heading" },
    html("h2", { lang: sheet.language }, mark.words),
    html("button", { class: "close", "aria-label": "Close", "data-select": "" }, "×"),
    html(
      "p",
      { class: "facts" },
      mark.kind !== "mention" && html("b", {}, KIND_NAMES[mark.kind]),
      mark.type && fact("Type", mark.type),
      mark.gold?.type && fact("Gold type", mark.gold.type),
      isKnown(mark.probability) && fact("Probability", mark.probability.toFixed(2)),
      isKnown(mark.link) && fact("Link", mark.link.toFixed(2)),
      Object.entries(mark.attributes ?? {}).map(([name, value]) => fact(name, String(value))),
      isKnown(mark.salience) && fact("Salience", mark.salience.toFixed(2)),
      quiet(`Offsets ${mark.pieces.map((piece) => piece.join("–")).join(", ")}`),
    ),
    argumentList(sheet, mark),
    chips(`Chain ${mark.chain + 1}`, chainOf(sheet, mark), mark),
    goldChain.length > 1 && chips("Gold chain", goldChain, mark),
    chips("Overlaps", overlapping, mark),
    mark.mistakes.map((mistake) => mistakeNote(sheet, mistake)),
  );
}

function argumentList(sheet, mark) {
  if (!mark.arguments?.length) return null;
  const rows = mark.arguments.map(([role, start, end, value, probability]) => [
    html("dt", {}, role),
    html(
      "dd",
      {},
      html("b", { lang: sheet.language }, sheet.slice(start, end)),
      value && ` = ${value}`,
      isKnown(probability) && quiet(` ${probability.toFixed(2)}`),
    ),
  ]);
  return html("dl", { class: "arguments" }, rows);
}

function chip(mark, current) {
  const attributes = { "data-select": mark.number, "aria-current": current && "true" };
  return html("button", { class: classes("chip cut", mark.hue), ...attributes }, mark.words);
}

// A long list is cut to the marks around the current one.
function chips(name, marks, current) {
  if (!marks.length) return null;
  const first = Math.max(
    0,
    Math.min(marks.indexOf(current) - MOST_CHIPS / 2, marks.length - MOST_CHIPS),
  );
  const shown = marks.slice(first, first + MOST_CHIPS);
  const more = (count) => count > 0 && quiet(`+${count}`);
  return html(
    "p",
    { class: "kindred" },
    quiet(name),
    more(first),
    shown.map((other) => chip(other, other === current)),
    more(marks.length - first - shown.length),
  );
}

function mistakeNote(sheet, mistake) {
  const { title, meaning } = index.classes.find(({ kind }) => kind === mistake.kind);
  return html(
    "div",
    { class: "mistake" },
    html(
      "p",
      {},
      html("b", {}, `${title} `),
      isKnown(mistake.other) && chip(sheet.marks[mistake.other]),
    ),
    html("p", { class: "quiet" }, meaning),
    mistake.pruned && html("p", {}, html("b", {}, "Lost to pruning: "), mistake.pruned),
  );
}
