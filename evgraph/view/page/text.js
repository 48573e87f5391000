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
    mark.kind === "missed" && !mark.workings && mark.mistakes.some((own) => own.pruned);
  const label = number + (wrong ? "✗" : "") + (pruned ? "pruned" : "");
  const about = [mark.type ?? KIND_NAMES[mark.kind], number && `chain ${number}`, wrong && "error"];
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

// From the selected mention to its antecedent.
function paintArc(sheet, mark) {
  const arc = byId("arc");
  arc.replaceChildren();
  if (!isKnown(mark?.antecedent)) return;
  const frame = arc.getBoundingClientRect();
  const [from, to] = [mark, sheet.marks[mark.antecedent]].map(
    (own) => own.elements[0]?.getClientRects()[0],
  );
  if (!from || !to) return;
  const middle = (box) => box.left + box.width / 2 - frame.left;
  const level = Math.abs(from.top - to.top) < from.height / 2;
  const [x1, y1] = [middle(from), from.top - frame.top - 2];
  const [x2, y2] = [middle(to), (level ? to.top - 2 : to.bottom + 2) - frame.top];
  const reach = level ? 14 : Math.min(60, (y1 - y2) * 0.9);
  const path = `M${x1},${y1} C${x1},${y1 - reach} ${x2},${y2 + (level ? -reach : reach)} ${x2},${y2}`;
  arc.append(
    svg(
      "g",
      { class: mark.hue },
      svg("path", { d: path }),
      svg("circle", { cx: x2, cy: y2, r: 3 }),
    ),
  );
}
