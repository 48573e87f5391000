// Sending changes to the server, one at a time, and undoing this tab's.

const undoable = index.review?.changes ?? [];
const ownChanges = new Set(isServed ? JSON.parse(sessionStorage.changes ?? "[]") : []);
let sending = Promise.resolve();
let unanswered = 0;

function noteChange(change) {
  undoable.push(change);
  sessionStorage.changes = JSON.stringify([...ownChanges.add(change.change)]);
}

// `act` sends the change, shows its result, and gives what is then to be said.
function save(act) {
  const attempt = async () => {
    say("Saving…");
    try {
      say(await act(), "saved");
    } catch (error) {
      if (error.isConflict) await refresh().catch(() => null);
      say(`Not saved. ${error.message}`, "failed");
    }
    paintUndo();
    unanswered--;
    replayKeys();
  };
  pending = null;
  unanswered++;
  return (sending = sending.then(attempt));
}

// Once the server has it, a failure to show it must not read as a failure to save.
const shown = (showing) => showing.catch(() => null);

function forgetCopies(place) {
  table.isStale = true;
  delete searching.texts[place];
}

async function refresh(place = placeNow()) {
  forgetCopies(state.place);
  if (state.sheet && place.document === state.place + 1) {
    paintDocument(await source.sheet(state.place), state.sheet);
  } else state.place = -1;
  await go(place, place.document !== placeNow().document);
}

function undo() {
  const newest = undoable.at(-1);
  if (!newest) return;
  const question = `Undo this change from another tab or an earlier review: ${newest.description}?`;
  if (!ownChanges.has(newest.change) && !confirm(question)) return;
  save(async () => {
    const last = undoable.at(-1);
    if (!last) return "There is nothing to undo.";
    await ask("undo", { change: last.change }).catch((error) => {
      if (error.isConflict) undoable.pop();
      throw error;
    });
    undoable.pop();
    const place = placeOf(last.place);
    forgetCopies(place.document - 1);
    await shown(refresh(place));
    if (place.document) noteChecked(state.place, state.sheet);
    return `Undone: ${last.description}.`;
  });
}

// The server knows an article by a number of its own.
function placeOf({ article, ...rest }) {
  const place = index.documents.findIndex((entry) => entry.article === article);
  return place < 0 ? rest : { document: place + 1, ...rest };
}

function paintUndo() {
  byId("undo").disabled = !undoable.length;
  byId("undo").title = undoable.length ? `Undo: ${undoable.at(-1).description}` : "";
}
