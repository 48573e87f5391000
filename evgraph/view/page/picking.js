// Selecting words in the text, by mouse or by keys, to make them an event or an argument.

const picked = { span: null, byKeys: null };

function wordSpans() {
  const { sheet } = state;
  if (!sheet.wordSpans) {
    const segmenter = new Intl.Segmenter(sheet.language === "zh" ? "zh" : "en", {
      granularity: "word",
    });
    let reached = 0;
    const spans = Array.from(segmenter.segment(sheet.text), ({ segment, isWordLike }) => {
      const span = [reached, (reached += Array.from(segment).length)];
      return isWordLike && span;
    });
    sheet.wordSpans = spans.filter(Boolean);
  }
  return sheet.wordSpans;
}

function offsetOf(node, offset) {
  const before = new Range();
  before.setStart(byId("text"), 0);
  before.setEnd(node, offset);
  return Array.from(before.toString()).length;
}

// A selection grows to whole words, except where words have no spaces between them.
function onSelectionChange() {
  const selection = getSelection();
  const range = selection.rangeCount && !selection.isCollapsed && selection.getRangeAt(0);
  if (!state.sheet || !range || !byId("text").contains(range.commonAncestorContainer)) return;
  const start = offsetOf(range.startContainer, range.startOffset);
  const end = offsetOf(range.endContainer, range.endOffset);
  const words = wordSpans().filter(([from, to]) => from < end && start < to);
  if (!words.length) return;
  const isUnspaced = /\p{Script=Han}/u.test(state.sheet.slice(start, end));
  picked.byKeys = null;
  pickWords(isUnspaced ? [start, end] : [words[0][0], words.at(-1)[1]]);
}

function pickWords(span) {
  picked.span = span;
  CSS.highlights?.set("picked", new Highlight(rangeOf(state.sheet, ...span)));
  paintPrompt();
}

function dropWords() {
  if (!picked.span) return;
  Object.assign(picked, { span: null, byKeys: null });
  CSS.highlights?.delete("picked");
  getSelection().removeAllRanges();
  paintPrompt();
}

function startPicking() {
  const from = state.selected?.start ?? 0;
  const word = wordSpans().findIndex(([, end]) => end > from);
  if (word < 0) return;
  picked.byKeys = { anchor: word, cursor: word };
  movePick(0, false);
}

function movePick(by, extend) {
  const words = wordSpans();
  const cursor = Math.min(words.length - 1, Math.max(0, picked.byKeys.cursor + by));
  const anchor = extend ? picked.byKeys.anchor : cursor;
  picked.byKeys = { anchor, cursor };
  pickWords([words[Math.min(anchor, cursor)][0], words[Math.max(anchor, cursor)][1]]);
  reveal(rangeOf(state.sheet, ...words[cursor]));
}

function pickedControls() {
  const { span } = picked;
  const words = state.sheet.slice(...span);
  const mention = state.selected?.kind === "mention" && state.selected;
  const asRole = (role, rank) =>
    button(
      `${role} of ${quoted(mention.words)}`,
      () => setArgument(mention, role, span, words),
      rank < 9 && String(rank + 1),
    );
  return [
    html("b", { class: "cut" }, quoted(words)),
    button("Add as an event", () => addEvent(span, words), "A"),
    mention && index.review.roles.slice(0, 4).map(asRole),
    mention && index.review.roles.length > 4 && roleChooser(mention, span, words),
    button("Cancel", dropWords, "Escape"),
  ];
}

function roleChooser(mention, span, words) {
  const onchange = ({ target }) => setArgument(mention, target.value, span, words);
  const options = ["", ...index.review.roles].map((role) =>
    html("option", { value: role }, role || "Another role"),
  );
  return html("select", { "aria-label": "Role", onchange }, options);
}
