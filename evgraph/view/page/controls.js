// Correcting an article.

// A statement that waits for its second mention or row.
let pending = null;

// `at` is the span that is selected afterwards.
function correct(description, details, at, place = state.place, sheet = state.sheet) {
  return save(async () => {
    const isOpen = () => state.place === place && state.sheet;
    const { revision } = isOpen() || sheet;
    const request = { article: articleAt(place), revision, description: description.slice(0, 300) };
    const { selected } = state;
    const answer = await ask("correct", { ...request, ...details });
    noteChange(answer.change);
    forgetCopies(place);
    noteChecked(place, answer.sheet);
    if (!isOpen()) return `Saved: ${description}.`;
    if (state.selected !== selected) at = state.selected && spanOf(state.selected); // by a click
    paintDocument(answer.sheet, state.sheet);
    state.lastStart = at?.[0];
    const { marks } = state.sheet;
    const mention = marks.find(
      (mark) => mark.kind === "mention" && String(spanOf(mark)) === String(at),
    );
    if (document.body.matches(".article")) select(mention ?? null);
    if (document.body.matches(".article") && !mention)
      byId("reader").focus({ preventScroll: true });
    const stated = (details.corrections ?? []).map(({ span }) => String(span));
    return `Saved: ${description}.${otherChanges(state.sheet, stated)}`;
  });
}

function noteChecked(place, sheet) {
  if (!sheet || index.documents[place].checked === sheet.checked) return;
  index.documents[place].checked = sheet.checked;
  paintChooser();
}

const stateOf = (mark, description, statement) =>
  correct(description, { corrections: [{ span: spanOf(mark), ...statement }] }, spanOf(mark));

function addEvent(span, words) {
  const overlaps = (mark) => mark.kind === "mention" && mark.start < span[1] && span[0] < mark.end;
  const rivals = state.sheet.marks
    .filter(overlaps)
    .filter((mark) => String(spanOf(mark)) !== String(span));
  const dropped = rivals.map((mark) => ({ span: spanOf(mark), event: false }));
  const corrections = [...dropped, { span, event: true, type: rivals[0]?.type }];
  correct(`${quoted(words)} is an event`, { corrections }, span);
}

function setArgument(mark, role, span, words) {
  const description = `the ${role} of ${quoted(mark.words)} is ${span ? quoted(words) : "not given"}`;
  stateOf(mark, description, { arguments: { [role]: span } });
}

function setChecked(checked) {
  byId("checked").checked = !checked; // until it is saved
  const at = state.selected && spanOf(state.selected);
  correct(`the article is ${checked ? "checked" : "not checked"}`, { checked }, at);
}

function link(first, other, isSame, place = state.place, sheet = state.sheet) {
  const name = place === state.place ? null : index.documents[state.place].name;
  const statement = {
    span: spanOf(first),
    [isSame ? "same_as" : "different_from"]: spanOf(other),
    document: name,
  };
  const description = `${quoted(first.words)} and ${quoted(other.words)} are ${isSame ? "the same event" : "different events"}`;
  correct(description, { corrections: [statement] }, spanOf(first), place, sheet);
  paintPrompt();
}

function awaitPartner(mark, isSame) {
  const { place, sheet } = state;
  const partner = () => {
    const other = document.body.matches(".article") && state.selected;
    const isItself =
      state.place === place && other && String(spanOf(other)) === String(spanOf(mark));
    return other && !isItself && [other.words, () => link(mark, other, isSame, place, sheet)];
  };
  const relation = isSame ? "is the same event as" : "is a different event from";
  pending = { words: `${quoted(mark.words)} ${relation}`, wanted: "mention", partner };
  paintPrompt();
  state.tabStop?.focus({ preventScroll: true });
}

function paintPrompt() {
  if (!isServed) return;
  if (picked.span && document.body.matches(".article"))
    return refill(byId("prompt"), pickedControls());
  if (!pending) return refill(byId("prompt"));
  const [words, confirm] = pending.partner() || [];
  const cancel = () => {
    pending = null;
    paintPrompt();
  };
  refill(
    byId("prompt"),
    html(
      "span",
      {},
      `${pending.words} `,
      html("b", {}, confirm ? quoted(words) : `… select the other ${pending.wanted}`),
    ),
    confirm && button("Save", confirm, "Enter"),
    button("Cancel", cancel, "Escape"),
  );
}

function mentionControls(sheet, mark) {
  const name = quoted(mark.words);
  if (mark.kind !== "mention") {
    return html(
      "section",
      { class: "controls" },
      button("Add as an event", () => addEvent(spanOf(mark), mark.words), "A"),
    );
  }
  const earlier = sheet.marks[mark.antecedent];
  const roles = mark.arguments.map(([role]) =>
    button(`No ${role}`, () => setArgument(mark, role, null)),
  );
  return html(
    "section",
    { class: "controls" },
    typeField(mark),
    Object.entries(index.review.labels).map((task) => labelField(mark, ...task)),
    html(
      "p",
      {},
      // With its type, or a model that is taught from this might choose another.
      button(
        "Right",
        () => stateOf(mark, `${name} is an event of type ${mark.type}`, { type: mark.type }),
        "R",
      ),
      button("Not an event", () => stateOf(mark, `${name} is not an event`, { event: false }), "X"),
      button("Same event as…", () => awaitPartner(mark, true), "S"),
      button("Different from…", () => awaitPartner(mark, false), "D"),
    ),
    earlier &&
      html(
        "p",
        {},
        quiet(`Linked to ${quoted(earlier.words)}`),
        button("Same event", () => link(mark, earlier, true), "L"),
        button("Different events", () => link(mark, earlier, false), "B"),
      ),
    index.review.roles.length > 0 &&
      html("p", {}, roles, quiet("To set an argument, select its words.")),
  );
}

function typeField(mark) {
  const input = html("input", { list: "types", placeholder: mark.type, "data-key": "t", size: 14 });
  const submit = (event) => {
    event.preventDefault();
    const words = input.value.trim();
    const type =
      index.review.types.find((known) => known.toLowerCase() === words.toLowerCase()) ?? words;
    if (!type) return;
    if (!index.review.types.includes(type)) index.review.types.push(type);
    stateOf(mark, `${quoted(mark.words)} is an event of type ${type}`, { type });
  };
  return html(
    "form",
    { onsubmit: submit },
    html("label", {}, "Type ", html("kbd", { "aria-hidden": "true" }, "T"), input),
    html(
      "datalist",
      { id: "types" },
      index.review.types.map((type) => html("option", { value: type })),
    ),
    html("button", { class: "action" }, "Set"),
  );
}

function labelField(mark, task, labels) {
  const choice = (label) => {
    const description = `the ${task} of ${quoted(mark.words)} is ${label}`;
    const onclick = () => stateOf(mark, description, { attributes: { [task]: label } });
    const pressed = String(label === mark.attributes[task]);
    return html("button", { class: "action", "aria-pressed": pressed, onclick }, label);
  };
  return html("p", { role: "group", "aria-label": task }, labels.map(choice));
}
