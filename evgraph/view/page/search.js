// Search over all documents' words. With filters it finds mentions, and with nothing it lists all.

const TEXTS_AT_ONCE = 200;
const PAGE_OF_HITS = 100;
const HITS_IN_DOCUMENT = 3;
const AROUND = 70;
const FILTERS = ["q", "type", "status", "least", "most"];
const searching = { texts: [], latest: 0, most: PAGE_OF_HITS };

const folded = (words) => words.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const statusOf = (mark) => mark.attributes?.status ?? mark.attributes?.realis;

async function loadTexts(first) {
  const places = [...index.documents.keys()].slice(first, first + TEXTS_AT_ONCE);
  const missing = places.filter((place) => !searching.texts[place]);
  const found = missing.length ? await source.texts(missing) : [];
  found.forEach(({ text, marks }, rank) => {
    const mentions = marks.filter(({ kind }) => kind === "mention");
    const all = folded(`${index.documents[missing[rank]].id ?? ""}\n${text}`);
    searching.texts[missing[rank]] = { text, all, mentions };
  });
  return places;
}

// The spans to show, or null if the document does not match.
function hitsIn({ text, all, mentions }, { q = "", type, status, least, most }) {
  const words = folded(q).split(/\s+/).filter(Boolean);
  if (!words.every((word) => all.includes(word))) return null;
  if (type || status || least || most) {
    const fits = (mark) =>
      (!type || mark.type === type) &&
      (!status || statusOf(mark) === status) &&
      (!least || mark.probability >= Number(least)) &&
      (!most || mark.probability <= Number(most));
    const hits = mentions
      .filter(fits)
      .map((mark) => [mark.pieces[0][0], mark.pieces.at(-1)[1], mark]);
    return hits.length ? hits : null;
  }
  return words.length ? () => spansOf(text, words) : [];
}

// Folding changes lengths, so each folded letter remembers where it came from.
function spansOf(text, words) {
  const letters = Array.from(text, folded);
  const origins = letters.flatMap((letter, place) => Array(letter.length).fill(place));
  const all = letters.join("");
  const spans = words.flatMap((word) => {
    const starts = [];
    for (let at = -word.length; (at = all.indexOf(word, at + word.length)) >= 0;) starts.push(at);
    return starts.map((at) => [origins[at], origins[at + word.length - 1] + 1]);
  });
  return spans.sort((a, b) => a[0] - b[0]);
}

function hitEntry([place, found]) {
  const { id, title, date, checked } = index.documents[place];
  const hits = Array.isArray(found) ? found : found();
  const letters = hits.length ? Array.from(searching.texts[place].text) : [];
  const slice = (start, end) => letters.slice(Math.max(0, start), end).join("");
  // Within its line, and in whole words where there are spaces.
  const before = (start) => {
    const words = slice(start - AROUND, start)
      .split("\n")
      .at(-1);
    return Array.from(words).length < AROUND ? words : `…${words.replace(/^\S{0,20} /, "")}`;
  };
  const after = (end) => {
    const [words] = slice(end, end + AROUND).split("\n");
    return Array.from(words).length < AROUND ? words : `${words.replace(/ \S{0,20}$/, "")}…`;
  };
  const link = (at, ...inside) =>
    html("a", { href: addressOf({ document: place + 1, at }), "data-go": "" }, inside);
  const hit = ([start, end, mark]) =>
    html(
      "li",
      {},
      link(`${start}-${end}`, before(start), html("mark", {}, slice(start, end)), after(end)),
      mark && [
        " ",
        quiet([mark.type, statusOf(mark), mark.probability?.toFixed(2)].filter(Boolean).join(", ")),
      ],
    );
  const more = hits.length - HITS_IN_DOCUMENT;
  const rest = more > 0 && html("details", {}, html("summary", { class: "quiet" }, `${more} more`));
  if (rest) {
    const fill = () =>
      rest.append(html("ul", { class: "quotes" }, hits.slice(HITS_IN_DOCUMENT).map(hit)));
    rest.addEventListener("toggle", fill, { once: true });
  }
  return html(
    "li",
    {},
    html(
      "p",
      {},
      link(null, html("b", {}, title || `Document ${place + 1}`)),
      " ",
      quiet([date, id, checked && "checked"].filter(Boolean).join(" · ")),
    ),
    html("ul", { class: "quotes" }, hits.slice(0, HITS_IN_DOCUMENT).map(hit)),
    rest,
  );
}

function paintFilters(place) {
  const fields = byId("filters").elements;
  for (const [name, label] of [
    ["type", (mark) => mark.type],
    ["status", statusOf],
  ]) {
    const found = searching.texts.flatMap((text) => text?.mentions.map(label) ?? []);
    const names = [...new Set([...found, place[name]].filter(Boolean))].sort();
    if (names.length + 1 === fields[name].length) continue;
    const option = (value) => html("option", { value }, value);
    refill(fields[name], html("option", { value: "" }, `Any ${name}`), names.map(option));
  }
  for (const name of FILTERS) {
    const field = fields[name];
    if (field !== document.activeElement || field.matches("select"))
      field.value = place[name] ?? "";
  }
}

async function showSearch(place, isArriving) {
  const turn = ++searching.latest;
  const found = [];
  document.title = `${place.q || "Search"} · ${pageTitle}`;
  byId("to-search").href = addressOf(place);
  paintFilters(place);
  if (isArriving) byId("filters").elements.q.focus();
  const showMore = () => {
    searching.most += 5 * PAGE_OF_HITS;
    showSearch(placeNow());
  };
  for (let first = 0; first < documentCount; first += TEXTS_AT_ONCE) {
    const places = await loadTexts(first);
    if (turn !== searching.latest) return;
    const before = found.length;
    const hits = places.map((number) => [number, hitsIn(searching.texts[number], place)]);
    found.push(...hits.filter(([, spans]) => spans));
    if (!first || before <= searching.most) {
      const more = found.length > searching.most && html("li", {}, button("Show more", showMore));
      refill(byId("hits"), found.slice(0, searching.most).map(hitEntry), more);
    }
    const read = places.at(-1) + 1;
    const soFar = read < documentCount ? " so far" : "";
    byId("hit-count").textContent =
      `${found.length.toLocaleString("en")} of ${counted(read, "document")}${soFar}`;
  }
  paintFilters(place);
}

const onFilter = () => go({ view: "search", ...Object.fromEntries(new FormData(byId("filters"))) });
