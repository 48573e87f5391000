// Stepping through the errors of one class, or of all, from document to document.

const stepping = { kind: null, place: -1, rank: -1 };

const isChosen = (kind) => !stepping.kind || kind === stepping.kind;

function errorsHere() {
  const { marks, mistakes } = state.sheet;
  const chosen = (mistakes ?? []).filter(({ kind }) => isChosen(kind));
  return chosen.sort((a, b) => marks[a.mark].start - marks[b.mark].start);
}

function errorCounts() {
  return index.documents.map(({ mistakes }) =>
    Object.entries(mistakes ?? {}).reduce((sum, [kind, count]) => sum + count * isChosen(kind), 0),
  );
}

function chooseErrors(kind) {
  Object.assign(stepping, { kind, rank: -1 });
}

function showError(rank) {
  Object.assign(stepping, { place: state.place, rank });
  select(state.sheet.marks[errorsHere()[rank].mark]);
  const counts = errorCounts();
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
  const title = index.classes.find(({ kind }) => kind === stepping.kind)?.title ?? "Error";
  say(`${title}: ${sum(counts.slice(0, state.place)) + rank + 1} of ${sum(counts)}`);
}

async function errorInAnother(by) {
  const counts = errorCounts();
  const places = counts.map(
    (_, far) => (state.place + by * (far + 1) + documentCount) % documentCount,
  );
  const place = places.find((other) => counts[other] > 0);
  if (!isKnown(place)) return say("There is no such error.");
  await openDocument(place);
  showError(by > 0 ? 0 : counts[place] - 1);
}

function stepError(by) {
  if (!index.classes) return;
  const marks = errorsHere().map(({ mark }) => state.sheet.marks[mark]);
  const { selected } = state;
  const isBeyond = (mark) => !selected || by * (mark.start - selected.start) > 0;
  const isOnError = stepping.place === state.place && marks[stepping.rank] === selected;
  const nearest = by > 0 ? marks.findIndex(isBeyond) : marks.findLastIndex(isBeyond);
  const rank = isOnError ? stepping.rank + by : nearest;
  return marks[rank] ? showError(rank) : errorInAnother(by);
}
