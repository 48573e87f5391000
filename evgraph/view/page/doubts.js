// The uncertain decisions that would change the table, which a review offers first.

const visitedDoubts = new Set();
const nameOfDoubt = ({ question, place }) => question + JSON.stringify(place);

async function openDoubt(doubt) {
  visitedDoubts.add(nameOfDoubt(doubt));
  await go(placeOf(doubt.place), true);
  say(doubt.question);
}

async function nextDoubt() {
  await sending;
  if (table.isStale) await loadTable();
  const next = table.doubts.find((doubt) => !visitedDoubts.has(nameOfDoubt(doubt)));
  if (next) return openDoubt(next);
  visitedDoubts.clear();
  say(table.doubts.length ? "That was the last uncertain decision." : "Nothing is uncertain.");
}

function doubtsSection() {
  const entry = (doubt) =>
    html(
      "li",
      {},
      html(
        "button",
        { class: "entry", onclick: () => openDoubt(doubt) },
        html("span", {}, doubt.question, html("small", {}, doubt.about)),
      ),
    );
  return html(
    "section",
    { id: "doubts" },
    html("h3", {}, "Check these first"),
    table.doubts.length ? html("ul", {}, table.doubts.map(entry)) : quiet("Nothing is uncertain."),
  );
}
