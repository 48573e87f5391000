// Why a span is an event, or linked: plain phrases, each of which opens to its features.

const INFINITE = 1e6;
const MOST_REASONS = 7;

function reasonsSection(mark) {
  const { reasons } = mark.workings;
  const answer = html("div");
  const choose = (chosen) => {
    buttons.forEach((button, rank) => button.setAttribute("aria-pressed", rank === chosen));
    refill(answer, reasonParts(reasons[chosen]));
  };
  const antecedents = reasons.map(({ antecedent }) => antecedent);
  const buttons = antecedents.map((earlier, rank) => {
    const attributes = { class: "cut", "data-point": earlier?.mark, onclick: () => choose(rank) };
    const label = earlier ? `Link to ${nameAmong(earlier, antecedents)}` : "Event";
    return html("button", attributes, label);
  });
  // It opens on the link that was made or missed, if there is one.
  const links = [mark.antecedent, ...mark.mistakes.map(({ other }) => other)].filter(isKnown);
  const telling = antecedents.findIndex((earlier) => earlier && links.includes(earlier.mark));
  choose(mark.kind === "mention" && telling > 0 ? telling : 0);
  return html(
    "section",
    {},
    html("div", { class: "questions" }, html("h3", {}, "Why"), buttons),
    answer,
  );
}

function reasonParts({ reasons, total, rule, pruned, outcome, claim }) {
  const sizes = [...reasons.map(([, value]) => value), total].map(Math.abs);
  const largest = Math.max(0.01, ...sizes.filter((size) => size < INFINITE));
  const cells = (name, value) => {
    const length = 50 * Math.min(1, Math.abs(value) / largest);
    const style = `width: ${length}%; margin-left: ${value < 0 ? 50 - length : 50}%`;
    const size = Math.abs(value) < INFINITE ? Math.abs(value).toFixed(2) : "∞";
    return [
      html("span", { class: "name" }, name),
      html("span", { class: "scale" }, html("i", { class: value < 0 && "against", style })),
      html("span", { class: "figure" }, (value < 0 ? "−" : "+") + size),
    ];
  };
  const line = (name, value, style) =>
    html("div", { class: classes("term", style) }, cells(name, value));
  const folded = (name, value, inside) =>
    html(
      "details",
      {},
      html("summary", { class: "term" }, cells(name, value)),
      html("div", {}, inside),
    );
  const reason = ([phrase, value, terms]) =>
    terms.some(([name]) => name !== phrase)
      ? folded(
          phrase,
          value,
          terms.map((term) => line(...term, "raw")),
        )
      : line(phrase, value);
  const weaker = reasons.length > MOST_REASONS + 1 ? reasons.slice(MOST_REASONS) : [];
  const ofWeaker = weaker.reduce((sum, [, value]) => sum + value, 0);
  return [
    html("p", { class: "verdict" }, [outcome, rule].filter(Boolean).join(" ") || claim),
    pruned
      ? html("p", {}, html("b", {}, "Never a candidate: "), pruned)
      : html(
          "div",
          { class: "terms" },
          reasons.slice(0, reasons.length - weaker.length).map(reason),
          weaker.length > 0 &&
            folded(counted(weaker.length, "weaker reason"), ofWeaker, weaker.map(reason)),
          line(total < 0 ? "In all, against" : "In all, for", total, "total"),
        ),
  ];
}
