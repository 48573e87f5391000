// All that is known of the selected mark. An element with `data-select` selects another.

const INFINITE = 1e6;
const MOST_CHIPS = 12;
const MOST_TYPES = 5;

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
  const overlapping = sheet.inOrder.filter((own) => own !== mark && own.start < mark.end && mark.start < own.end);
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
      quiet(`Offsets ${mark.pieces.map((piece) => piece.join("–")).join(", ")}`),
    ),
    chips(`Chain ${mark.chain + 1}`, chainOf(sheet, mark), mark),
    goldChain.length > 1 && chips("Gold chain", goldChain, mark),
    chips("Overlaps", overlapping, mark),
    mark.mistakes.map((mistake) => mistakeNote(index, sheet, mistake)),
  );
}

function chip(mark, current) {
  const attributes = { "data-select": mark.number, "aria-current": current && "true" };
  return html("button", { class: classes("chip cut", mark.hue), ...attributes }, mark.words);
}

// A long list is cut to the marks around the current one.
function chips(name, marks, current) {
  if (!marks.length) return null;
  const first = Math.max(0, Math.min(marks.indexOf(current) - MOST_CHIPS / 2, marks.length - MOST_CHIPS));
  const shown = marks.slice(first, first + MOST_CHIPS);
  const more = (count) => count > 0 && quiet(`+${count}`);
  return html(
    "p",
    { class: "kindred" },
    quiet(name),
    more(first),
    shown.map((own) => chip(own, own === current)),
    more(marks.length - first - shown.length),
  );
}

function mistakeNote(index, sheet, mistake) {
  const { title, meaning } = index.classes.find(({ kind }) => kind === mistake.kind);
  return html(
    "div",
    { class: "mistake" },
    html("p", {}, html("b", {}, `${title} `), isKnown(mistake.other) && chip(sheet.marks[mistake.other])),
    html("p", { class: "quiet" }, meaning),
    mistake.pruned && html("p", {}, html("b", {}, "Lost to pruning: "), mistake.pruned),
  );
}

function beliefsSection(mark) {
  const { types, anaphoric, antecedents, considered, linked } = mark.workings;
  const total = (beliefs) => beliefs.reduce((sum, belief) => sum + belief, 0);
  const ranked = [...types].sort((a, b) => b[1] - a[1]);
  const isMention = mark.kind === "mention";
  const isLinked = isKnown(mark.antecedent);
  const rest = (count, belief) => count > 0 && beliefRow(quiet(`${count} more`), belief);
  const block = (title, ...rows) => html("div", { "data-beliefs": title }, html("h3", {}, title), rows);
  const antecedentRow = (antecedent) => {
    const { mark: other, belief } = antecedent;
    const words = nameAmong(antecedent, antecedents);
    const name = isKnown(other) ? html("button", { "data-select": other }, words) : words;
    return beliefRow(name, belief, isLinked && other === mark.antecedent);
  };
  // Where each link is a variable of its own, the beliefs are no distribution, and leave no rest.
  const oneChoice = isKnown(anaphoric);
  return html(
    "section",
    { class: "beliefs" },
    types.length > 0 &&
      block(
        "Subtype",
        ranked.slice(0, MOST_TYPES).map(([type, belief]) => beliefRow(type, belief, type === mark.type)),
        rest(ranked.length - MOST_TYPES, total(ranked.slice(MOST_TYPES).map((own) => own[1]))),
        beliefRow(html("i", {}, "no event"), 1 - total(types.map((own) => own[1])), !isMention),
      ),
    oneChoice &&
      block(
        "Anaphoricity",
        beliefRow("anaphoric", anaphoric, isLinked),
        beliefRow(html("i", {}, "new"), 1 - anaphoric, isMention && !isLinked),
      ),
    block(
      "Antecedent",
      antecedents.map(antecedentRow),
      oneChoice && rest(considered - antecedents.length, linked - total(antecedents.map((own) => own.belief))),
      oneChoice && beliefRow(html("i", {}, "new"), 1 - linked, isMention && !isLinked),
      !oneChoice && quiet(`${counted(considered, "pair")} considered`),
    ),
  );
}

// Words that occur twice in a list are told apart by their offsets.
function nameAmong({ words, start }, all) {
  return all.filter((own) => own?.words === words).length > 1 ? `${words} @${start}` : words;
}

function beliefRow(name, belief, chosen = false) {
  const share = Math.min(1, Math.max(0, belief));
  return html(
    "div",
    { class: classes("belief", chosen && "chosen") },
    html("span", { class: "cut", title: name.textContent ?? name }, name),
    html("span", { class: "figure" }, share.toFixed(2)),
    html("span", { class: "track" }, html("i", { style: `width: ${100 * share}%` })),
  );
}

function reasonsSection(mark) {
  const { reasons } = mark.workings;
  const answer = html("div");
  const ask = (chosen) => {
    buttons.forEach((button, rank) => button.setAttribute("aria-pressed", rank === chosen));
    refill(answer, reasonParts(reasons[chosen]));
  };
  const antecedents = reasons.map(({ antecedent }) => antecedent);
  const buttons = antecedents.map((own, rank) => {
    const attributes = { class: "cut", "data-point": own?.mark, onclick: () => ask(rank) };
    return html("button", attributes, own ? `Link to ${nameAmong(own, antecedents)}` : "Event");
  });
  ask(isKnown(mark.antecedent) && reasons.length > 1 ? 1 : 0);
  return html("section", {}, html("div", { class: "questions" }, html("h3", {}, "Why"), buttons), answer);
}

function reasonParts({ claim, terms, logOdds, pruned, outcome }) {
  const finite = [...terms.map((term) => term[2]), logOdds].map(Math.abs).filter((size) => size < INFINITE);
  const largest = Math.max(0.01, ...finite);
  const row = ([kind, name, value]) => {
    const length = 50 * Math.min(1, Math.abs(value) / largest);
    const style = `width: ${length}%; margin-left: ${value < 0 ? 50 - length : 50}%`;
    const size = Math.abs(value) < INFINITE ? Math.abs(value).toFixed(2) : "∞";
    const tagged = !["feature", "others", "sum"].includes(kind);
    return html(
      "tr",
      { class: kind === "others" && "quiet" },
      html("th", { scope: "row" }, name, tagged && html("span", { class: "tag" }, kind)),
      html("td", { class: "scale" }, html("i", { class: value < 0 && "against", style })),
      html("td", { class: "figure" }, (value < 0 ? "−" : "+") + size),
    );
  };
  const parts = [html("tbody", {}, terms.map(row)), html("tfoot", {}, row(["sum", "Log-odds", logOdds]))];
  return [
    html("p", { class: "claim" }, claim),
    pruned ? html("p", {}, html("b", {}, "Never a candidate: "), pruned) : html("table", { class: "terms" }, parts),
    html("p", { class: "quiet" }, outcome),
  ];
}

function guide(index, sheet) {
  const has = (kind) => sheet.marks.some((mark) => mark.kind === kind);
  const entry = (term, meaning) => [html("dt", {}, term), html("dd", {}, meaning)];
  const sample = (style, label, meaning) => entry(html("span", { class: `mark ${style}`, "data-label": label }, "words"), meaning);
  const keys = (names, meaning) => entry(names.map((name) => html("kbd", {}, name)), meaning);
  const part = (title, ...entries) => html("section", { class: "guide" }, html("h3", {}, title), html("dl", {}, entries));
  const explained = sheet.marks.some((mark) => mark.workings);
  return [
    html("p", { class: "guide" }, explained ? "Select a mention to see what the model believes, and why." : "Select a mention to see its chain."),
    part(
      "Marks",
      sample("chained hue0", "1", "A mention in chain 1"),
      sample("", null, "An event that is mentioned once"),
      has("near") && sample("near", null, "A near miss, if those are switched on"),
      sheet.mistakes && sample("wrong", "✗", "A mention with an error"),
      sheet.mistakes && sample("missed", null, "A gold mention that the model lacks"),
      sheet.regions && entry(html("span", { class: "outside" }, "words"), "Outside the annotated regions"),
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
