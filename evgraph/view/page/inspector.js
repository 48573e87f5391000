// All that is known of the selected mark. An element with `data-select` selects another.

const MOST_CHIPS = 12;

function paintInspector(index, sheet, mark) {
  const inspector = byId("inspector");
  if (!mark) return refill(inspector, guide(index, sheet));
  const { workings } = mark;
  refill(
    inspector,
    heading(index, sheet, mark),
    workings && beliefsSection(mark),
    workings?.graph && graphSection(workings.graph, index.box),
    workings && reasonsSection(mark),
  );
}

function heading(index, sheet, mark) {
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
    mark.mistakes.map((mistake) => mistakeNote(index, sheet, mistake)),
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

function mistakeNote(index, sheet, mistake) {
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

function guide(index, sheet) {
  const has = (kind) => sheet.marks.some((mark) => mark.kind === kind);
  const entry = (term, meaning) => [html("dt", {}, term), html("dd", {}, meaning)];
  const sample = (style, label, meaning) =>
    entry(html("span", { class: `mark ${style}`, "data-label": label }, "words"), meaning);
  const keys = (names, meaning) =>
    entry(
      names.map((name) => html("kbd", {}, name)),
      meaning,
    );
  const part = (title, ...entries) =>
    html("section", { class: "guide" }, html("h3", {}, title), html("dl", {}, entries));
  const explained = sheet.marks.some((mark) => mark.workings);
  return [
    html(
      "p",
      { class: "guide" },
      explained
        ? "Select a mention to see what the model believes, and why."
        : "Select a mention to see its chain.",
    ),
    part(
      "Marks",
      sample("chained hue0", "1", "A mention in chain 1"),
      sample("", null, "An event that is mentioned once"),
      has("near") && sample("near", null, "A near miss, if those are switched on"),
      sheet.mistakes && sample("wrong", "✗", "A mention with an error"),
      sheet.mistakes && sample("missed", null, "A gold mention that the model lacks"),
      sheet.regions &&
        entry(html("span", { class: "outside" }, "words"), "Outside the annotated regions"),
    ),
    part(
      "Keys",
      keys(["←", "→"], "Previous and next mention"),
      keys(["Shift", "←", "→"], "Along the chain"),
      has("near") && keys(["N"], "Near misses"),
      sheet.mistakes && keys(["E"], "Next error"),
      index.documents.length > 1 && keys(["[", "]"], "Previous and next document"),
      keys(["Esc"], "Clear the selection"),
    ),
  ];
}
