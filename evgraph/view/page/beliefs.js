// A mention's distributions over subtypes, anaphoricity, antecedents and any further task.

const MOST_STATES = 5;

function beliefsSection(mark) {
  const { types, anaphoric, antecedents, tasks, exclusive, considered, linked } = mark.workings;
  const total = (states) => states.reduce((sum, [, belief]) => sum + belief, 0);
  const isMention = mark.kind === "mention";
  const isLinked = isKnown(mark.antecedent);
  const rest = (count, belief) => count > 0 && beliefRow(quiet(`${count} more`), belief);
  const likeliest = (states, chosen) => {
    const ranked = [...states].sort((a, b) => b[1] - a[1]);
    const others = ranked.splice(MOST_STATES);
    return [
      ranked.map(([state, belief]) => beliefRow(state, belief, state === chosen)),
      rest(others.length, total(others)),
    ];
  };
  const unlisted = antecedents.reduce((left, { belief }) => left - belief, linked);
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
        likeliest(types, mark.type),
        beliefRow(html("i", {}, "no event"), 1 - total(types), !isMention),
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
      exclusive && rest(considered - antecedents.length, unlisted),
      exclusive && beliefRow(html("i", {}, "new"), 1 - linked, isMention && !isLinked),
      !exclusive && quiet(`${counted(considered, "pair")} considered`),
    ),
    tasks.map(([task, states]) => block(task, likeliest(states, chosenState(mark, task, states)))),
  );
}

// A mention takes each further variable's likeliest state, unless it came with its own label.
function chosenState(mark, task, states) {
  if (mark.kind !== "mention") return null;
  return mark.attributes?.[task] ?? states.reduce((a, b) => (b[1] > a[1] ? b : a))[0];
}

// Words that occur twice in a list are told apart by their offsets.
function nameAmong({ words, start }, all) {
  return all.filter((other) => other?.words === words).length > 1 ? `${words} @${start}` : words;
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
