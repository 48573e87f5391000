// A mention's part of the graph, from the scene that trace.py laid out.

const GLYPHS = { table: "■", gated: "◆", "at-most-one": "●" };

function graphSection(scene, measures) {
  const [width, height] = scene.size;
  const knots = [...scene.knots].sort((a, b) => a[3] - b[3]);
  const picture = svg(
    "svg",
    {
      viewBox: `0 0 ${width} ${height}`,
      style: `min-width: ${width * 1.15}px; max-width: ${width * 1.2}px`,
      role: "img",
      "aria-label": `A factor graph of ${counted(scene.boxes.length, "variable")}`,
    },
    knots.map(paintEdges),
    knots.map(paintKnot),
    scene.boxes.map((box) => paintBox(box, measures)),
    scene.captions.map(paintCaption),
  );
  const kinds = new Map(scene.knots.map(([name, kind, colour]) => [name, [kind, colour]]));
  const keys = [...kinds].map(([name, [kind, colour]]) =>
    html("span", {}, html("span", { style: `color: ${colour}` }, GLYPHS[kind]), ` ${name}`),
  );
  return html(
    "section",
    {},
    html("h3", {}, "Its part of the graph"),
    html("div", { class: "graph", tabindex: 0 }, picture),
    html("p", { class: "legend" }, keys),
  );
}

const faded = (colour, strength) =>
  `color-mix(in srgb, ${colour} ${28 + 72 * strength}%, var(--panel))`;

function paintEdges([, kind, colour, strength, x, y, edges]) {
  return edges.map(([selects, ...curve]) =>
    svg("path", {
      class: "edge",
      d: `M${x},${y} C${curve.join(" ")}`,
      style: `stroke: ${faded(colour, strength)}`,
      "stroke-width": kind === "gated" ? 0.9 + 1.3 * strength : 1.2,
      "stroke-dasharray": selects && "4 3",
    }),
  );
}

function paintKnot([name, kind, colour, strength, x, y, edges]) {
  const half = edges.length === 1 ? 4 : 5.5;
  const shape = {
    x: -half,
    y: -half,
    width: 2 * half,
    height: 2 * half,
    rx: kind === "at-most-one" ? half : 0.5,
    transform: `translate(${x} ${y}) rotate(${kind === "gated" ? 45 : 0})`,
    style: `fill: ${faded(colour, strength)}`,
  };
  return svg("rect", shape, svg("title", {}, name));
}

function paintBox([name, remark, inFocus, x, y, height, lines], [width, header, lineHeight]) {
  const [left, right] = [8, width - 8];
  const states = lines.map(([state, belief], rank) => {
    const base = header + lineHeight * rank + 11;
    const bar = { x: left, y: base + 3.5, height: 3, rx: 1.5 };
    return [
      svg("text", { x: left, y: base }, state),
      svg("text", { x: right, y: base, "text-anchor": "end", class: "quiet" }, belief.toFixed(2)),
      svg("rect", { ...bar, width: right - left, class: "track" }),
      svg("rect", { ...bar, width: (right - left) * belief, class: "bar" }),
    ];
  });
  return svg(
    "g",
    { transform: `translate(${x - width / 2} ${y - height / 2})` },
    svg("rect", { width, height, rx: 8, class: classes("box", inFocus && "strong") }),
    svg("text", { x: left, y: 15, class: "strong" }, name),
    svg("text", { x: right, y: 15, "text-anchor": "end", class: "quiet remark" }, remark),
    states,
  );
}

function paintCaption([words, isHeading, inFocus, mark, x, y]) {
  const style = classes(isHeading ? "words" : "quiet", inFocus && "strong");
  return svg(
    "text",
    { x, y: y + 4, "text-anchor": "middle", class: style, "data-select": mark },
    words,
  );
}
