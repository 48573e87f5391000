// Sending changes to the server, one at a time, and undoing this tab's.

const undoable = index.review?.changes ?? [];
let sending = Promise.resolve();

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
  };
  pending = null;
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
  if (!undoable.length) return;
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
    if (place.document) noteChecked();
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
