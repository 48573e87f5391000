// Where the data comes from: blocks in the page, each unpacked when it is needed, or else a server.

async function unpack(element) {
  const letters = atob(element.textContent);
  const bytes = new Uint8Array(letters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = letters.charCodeAt(place);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const blocks = {};
const block = (role, place = 0) =>
  unpack((blocks[role] ??= document.querySelectorAll(`script.${role}`))[place]);

const pageSource = {
  index: () => block("index"),
  async sheet(place) {
    const [sheet, workings] = await Promise.all([block("sheet", place), block("workings", place)]);
    sheet.marks.forEach((mark, number) => (mark.workings = workings[number]));
    return sheet;
  },
  texts: (places) => Promise.all(places.map((place) => block("sheet", place))),
  table: () => block("table"),
  async row({ number }) {
    const rows = await block("evidence", Math.floor(number / index.rowsInBlock));
    return { evidence: rows[number % index.rowsInBlock] };
  },
};

async function ask(name, details = {}) {
  const headers = { "X-Token": new URLSearchParams(location.search).get("token") };
  const request = { method: "POST", headers, body: JSON.stringify(details) };
  const response = await fetch(`/api/${name}`, request).catch(() => {
    throw new Error("The server does not answer. Run evgraph review again, and open its address.");
  });
  if (response.ok) return response.json();
  throw Object.assign(new Error(await response.text()), { isConflict: response.status === 409 });
}

const articleAt = (place) => index.documents[place].article;

const serverSource = {
  index: () => ask("index"),
  sheet: (place) => ask("sheet", { article: articleAt(place) }),
  workings: (place, { revision }, mark) =>
    ask("workings", { article: articleAt(place), revision, mark: mark.number }),
  texts: (places) => ask("texts", { articles: places.map(articleAt) }),
  table: () => ask("table"),
  row: ({ id }) => ask("row", { name: id }),
};

const isServed = !document.querySelector("script.index");
const source = isServed ? serverSource : pageSource;
const index = await source.index().catch((error) => {
  say(error.message, "failed");
  throw error;
});
const documentCount = index.documents.length;
const placesByName = new Map(index.documents.map(({ name }, place) => [name, place]));
