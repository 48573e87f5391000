// What the marks and the keys mean, shown while nothing is selected.

const guideEntry = (term, meaning) => [html("dt", {}, term), html("dd", {}, meaning)];
const keyEntry = (names, meaning) =>
  guideEntry(
    names.map((name) => html("kbd", {}, name)),
    meaning,
  );
const guidePart = (title, ...entries) =>
  html("section", { class: "guide" }, html("h3", {}, title), html("dl", {}, entries));
const hasNearMisses = (sheet) => sheet.marks.some((mark) => mark.kind === "near" && !mark.isRival);

function markEntries(sheet) {
  const sample = (style, label, meaning) =>
    guideEntry(html("span", { class: `mark ${style}`, "data-label": label }, "words"), meaning);
  return [
    sample("chained hue0", "1", "A mention in chain 1"),
    sample("", null, "An event that is mentioned once"),
    sheet.marks.some(isDoubtfulLink) &&
      sample("chained hue0 doubtful", "1?", "Its link is doubtful"),
    sheet.marks.some(isDoubtfulEvent) && sample("doubtful", "?", "It may be no such event"),
    isServed && sample("changed", null, "It changed with your last correction"),
    hasNearMisses(sheet) && sample("near", null, "A near miss, if those are switched on"),
    sheet.mistakes && sample("wrong", "✗", "A mention with an error"),
    sheet.mistakes && sample("missed", null, "A gold mention that the model lacks"),
    sheet.regions &&
      guideEntry(html("span", { class: "outside" }, "words"), "Outside the annotated regions"),
  ];
}

function guide(sheet) {
  const explained = sheet.marks.some((mark) => mark.explained);
  const invitation = isServed
    ? "Select a mention to correct it. Select other words to add an event."
    : `Select a mention to see ${explained ? "what the model believes, and why" : "its chain"}.`;
  return [
    html("p", { class: "guide" }, invitation),
    guidePart("Marks", markEntries(sheet)),
    guidePart(
      "Keys",
      keyEntry(["←", "→"], "Previous and next mention"),
      keyEntry(["Shift", "←", "→"], "Along the chain"),
      isServed && keyEntry(["W"], "Select words with the arrows, and Shift"),
      isServed && keyEntry(["U"], "Next uncertain decision"),
      hasNearMisses(sheet) && keyEntry(["N"], "Near misses"),
      sheet.mistakes && keyEntry(["E"], "Next error of the open class; with Shift, the previous"),
      documentCount > 1 && keyEntry(["[", "]"], "Previous and next document"),
      standsAlone && keyEntry(["/"], "Search"),
      keyEntry(["Esc"], "Clear the selection"),
    ),
  ];
}
