// The log-odds of a trigger or a link, term by term.

const INFINITE = 1e6;

function reasonsSection(mark) {
  const { reasons } = mark.workings;
  const answer = html("div");
  const ask = (chosen) => {
    buttons.forEach((button, rank) => button.setAttribute("aria-pressed", rank === chosen));
    refill(answer, reasonParts(reasons[chosen]));
  };
  const antecedents = reasons.map(({ antecedent }) => antecedent);
  const buttons = antecedents.map((earlier, rank) => {
    const attributes = { class: "cut", "data-point": earlier?.mark, onclick: () => ask(rank) };
    const label = earlier ? `Link to ${nameAmong(earlier, antecedents)}` : "Event";
    return html("button", attributes, label);
  });
  // It opens on the link that was made or missed, if there is one.
  const links = [mark.antecedent, ...mark.mistakes.map(({ other }) => other)].filter(isKnown);
  const telling = antecedents.findIndex((earlier) => links.includes(earlier?.mark));
  ask(mark.kind === "mention" && telling > 0 ? telling : 0);
  return html(
    "section",
    {},
    html("div", { class: "questions" }, html("h3", {}, "Why"), buttons),
    answer,
  );
}

function reasonParts({ claim, terms, logOdds, pruned, outcome }) {
  const finite = [...terms.map((term) => term[2]), logOdds]
    .map(Math.abs)
    .filter((size) => size < INFINITE);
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
  const parts = [
    html("tbody", {}, terms.map(row)),
    html("tfoot", {}, row(["sum", "Log-odds", logOdds])),
  ];
  return [
    html("p", { class: "claim" }, claim),
    pruned
      ? html("p", {}, html("b", {}, "Never a candidate: "), pruned)
      : html("table", { class: "terms" }, parts),
    html("p", { class: "quiet" }, outcome),
  ];
}
