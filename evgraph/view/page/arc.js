// The line from the selected mention to its antecedent. It runs between lines and in the margin.

function paintArc(sheet, mark) {
  const arc = byId("arc");
  arc.replaceChildren();
  if (!isKnown(mark?.antecedent)) return;
  const frame = arc.getBoundingClientRect();
  const [from, to] = [mark, sheet.marks[mark.antecedent]].map(
    (end) => end.elements[0]?.getClientRects()[0],
  );
  if (!from || !to) return;
  const line = parseFloat(getComputedStyle(byId("text")).lineHeight);
  const centre = (box) => [box.left + box.width / 2, box.top + box.height / 2];
  const [[x1, y1], [x2, y2]] = [from, to].map(centre);
  const apart = Math.round((y1 - y2) / line);
  const side = apart ? 1 : -1;
  const [leaving, arriving] = [y1 - line / 2, y2 + (side * line) / 2];
  const margin = byId("text").getBoundingClientRect().left - 10;
  const corners = [
    [x1, from.top],
    [x1, leaving],
    ...(apart > 1
      ? [
          [margin, leaving],
          [margin, arriving],
        ]
      : []),
    [x2, apart > 1 ? arriving : leaving],
    [x2, y2 + (side * to.height) / 2],
  ].map(([x, y]) => [x - frame.left, y - frame.top]);
  const [cx, cy] = corners.at(-1);
  arc.append(
    svg(
      "g",
      { class: classes(mark.hue, isDoubtfulLink(mark) && "doubtful") },
      svg("path", { d: `M${corners.join(" L")}` }),
      svg("circle", { cx, cy, r: 2.5 }),
    ),
  );
}
