// The text, with an element for each mark. Marks nest, and one that crosses another is split.

function paintText(sheet, shown) {
  for (const mark of sheet.marks) mark.elements = [];
  const stretches = shown.flatMap((mark) =>
    mark.pieces.map(([start, end]) => ({ start, end, mark })),
  );
  stretches.push(...outsideRegions(sheet));
  stretches.sort((a, b) => a.start - b.start || b.end - a.end);
  const cuts = new Set([0, sheet.length, ...stretches.flatMap(({ start, end }) => [start, end])]);
  const places = [...cuts].sort((a, b) => a - b);

  const root = document.createDocumentFragment();
  const open = [];
  const innermost = () => open.at(-1)?.element ?? root;
  let next = 0;
  places.forEach((place, rank) => {
    const firstEnded = open.findIndex(({ end }) => end <= place);
    const starting = firstEnded < 0 ? [] : open.splice(firstEnded).filter(({ end }) => end > place);
    while (stretches[next]?.start === place) starting.push(stretches[next++]);
    for (const stretch of starting) {
      const element = stretch.mark ? markElement(stretch.mark) : html("span", { class: "outside" });
      innermost().append(element);
      open.push({ ...stretch, element });
    }
    if (rank + 1 < places.length) innermost().append(sheet.slice(place, places[rank + 1]));
  });
  shown.forEach(labelMark);
  byId("text").lang = sheet.language ?? "";
  byId("text").replaceChildren(root);
}

function outsideRegions(sheet) {
  if (!sheet.regions) return [];
  const gaps = [];
  let reached = 0;
  for (const [start, end] of [...sheet.regions, [sheet.length, sheet.length]].sort(
    (a, b) => a[0] - b[0],
  )) {
    if (start > reached) gaps.push({ start: reached, end: start });
    reached = Math.max(reached, end);
  }
  return gaps;
}

function markElement(mark) {
  const element = html("span", {
    class: classes(
      "mark",
      mark.kind,
      mark.hue,
      mark.hue && "chained",
      mark.mistakes.length && "wrong",
      (isDoubtfulLink(mark) || isDoubtfulEvent(mark)) && "doubtful",
      mark.isChanged && "changed",
    ),
    "data-mark": mark.number,
  });
  mark.elements.push(element);
  return element;
}

function labelMark(mark) {
  const number = isKnown(mark.chain) ? String(mark.chain + 1) : "";
  const wrong = mark.mistakes.length > 0 && mark.kind !== "missed";
  const pruned =
    mark.kind === "missed" && !mark.explained && mark.mistakes.some((mistake) => mistake.pruned);
  const doubt = isDoubtfulEvent(mark) ? "doubtful" : isDoubtfulLink(mark) && "doubtful link";
  const label = number + (doubt ? "?" : "") + (wrong ? "✗" : "") + (pruned ? "pruned" : "");
  const about = [
    mark.type ?? KIND_NAMES[mark.kind],
    number && `chain ${number}`,
    doubt,
    wrong && "error",
  ];
  const title = about.filter(Boolean).join(", ");
  if (label) mark.elements.at(-1).dataset.label = label;
  filled(mark.elements[0], { role: "button", tabindex: -1, title }, []);
}

function highlight(sheet, mark, on) {
  for (const element of mark.elements) element.classList.toggle("selected", on);
  for (const kin of chainOf(sheet, mark)) {
    for (const element of kin.elements) element.classList.toggle("kin", on);
  }
}

function rangeOf(sheet, start, end) {
  const range = new Range();
  const [from, to] = [start, end].map((offset) => sheet.slice(0, offset).length);
  const walker = document.createTreeWalker(byId("text"), NodeFilter.SHOW_TEXT);
  for (let passed = 0, node; (node = walker.nextNode()) && passed < to; passed += node.length) {
    if (passed <= from && from < passed + node.length) range.setStart(node, from - passed);
    if (to <= passed + node.length) range.setEnd(node, to - passed);
  }
  return range;
}
