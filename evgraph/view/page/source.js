// Where the data comes from: blocks in the page, each unpacked when it is needed.

async function unpack(element) {
  const letters = atob(element.textContent);
  const bytes = new Uint8Array(letters.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = letters.charCodeAt(place);
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

const block = (role, place = 0) => unpack(document.querySelectorAll(`script.${role}`)[place]);

const source = {
  index: () => block("index"),
  sheet: (place) => block("sheet", place),
  table: () => block("table"),
  evidence: async (row) => (await block("evidence", Math.floor(row / index.rowsInBlock)))[row % index.rowsInBlock],
};
