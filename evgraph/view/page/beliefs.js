// A mention's distributions over subtypes, anaphoricity and antecedents.

const MOST_TYPES = 5;

function beliefsSection(mark) {
  const { types, anaphoric, antecedents, exclusive, considered, linked } = mark.workings;
  const total = (beliefs) => beliefs.reduce((sum, belief) => sum + belief, 0);
  const ranked = [...types].sort((a, b) => b[1] - a[1]);
  const isMention = mark.kind === "mention";
  const isLinked = isKnown(mark.antecedent);
  const rest = (count, belief) => count > 0 && beliefRow(quiet(`${count} more`), belief);
  const block = (title, ...rows) =>
    html("div", { "data-beliefs": title }, html("h3", {}, title), rows);
  const antecedentRow = (antecedent) => {
    const { mark: other, belief } = antecedent;
    const words = nameAmong(antecedent, antecedents);
    const name = isKnown(other) ? html("button", { "data-select": other }, words) : words;
    return beliefRow(name, belief, isLinked && other === mark.antecedent);
  };
  // Unless links are exclusive, their beliefs are no distribution, and leave no rest.
  return html(
    "section",
    { class: "beliefs" },
    types.length > 0 &&
      block(
        "Subtype",
        ranked
          .slice(0, MOST_TYPES)
          .map(([type, belief]) => beliefRow(type, belief, type === mark.type)),
        rest(ranked.length - MOST_TYPES, total(ranked.slice(MOST_TYPES).map((own) => own[1]))),
        beliefRow(html("i", {}, "no event"), 1 - total(types.map((own) => own[1])), !isMention),
      ),
    isKnown(anaphoric) &&
      block(
        "Anaphoricity",
        beliefRow("anaphoric", anaphoric, isLinked),
        beliefRow(html("i", {}, "new"), 1 - anaphoric, isMention && !isLinked),
      ),
    block(
      "Antecedent",
      antecedents.map(antecedentRow),
      exclusive &&
        rest(considered - antecedents.length, linked - total(antecedents.map((own) => own.belief))),
      exclusive && beliefRow(html("i", {}, "new"), 1 - linked, isMention && !isLinked),
      !exclusive && quiet(`${counted(considered, "pair")} considered`),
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
