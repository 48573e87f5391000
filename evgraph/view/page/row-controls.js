// Correcting the table.

function changeRows(rows, description, details) {
  const revisions = Object.fromEntries(rows.map((row) => [row.id, row.revision]));
  return save(async () => {
    const request = { revisions, description: description.slice(0, 300), ...details };
    const before = placeNow().row;
    const { change } = await ask("change_rows", request);
    noteChange(change);
    table.isStale = true;
    if (document.body.matches(".table"))
      await shown(changePlace(placeNow().row === before ? change.place : {}));
    return `Saved: ${description}.`;
  });
}

function joinRows(row, other, same) {
  const verdict = same ? "one incident" : "two incidents";
  changeRows([row, other], `${quoted(row.label)} and ${quoted(other.label)} are ${verdict}`, {
    same,
  });
}

const twinControls = (row, other) => [
  button("Merge", () => joinRows(row, other, true)),
  button("Keep apart", () => joinRows(row, other, false)),
];

function awaitRow(row) {
  const partner = () => {
    const other = document.body.matches(".table") && rowNamed(placeNow().row);
    return other && other.id !== row.id && [other.label, () => joinRows(row, other, true)];
  };
  pending = { words: `Merge ${quoted(row.label)} with`, wanted: "row", partner };
  paintPrompt();
  byId("rows").querySelector("[aria-current]")?.focus();
}

function cellForm(row, column) {
  const hints = {
    date: "2024-03-04",
    victims: "Names, with ; between",
    agents: "Names, with ; between",
  };
  const input = html("input", {
    value: cellText(row[column]),
    placeholder: hints[column],
    "data-key": "e",
  });
  const submit = (event) => {
    event.preventDefault();
    const description = `the ${column} of ${quoted(row.label)} is ${input.value.trim() || "not known"}`;
    changeRows([row], description, { edit: [column, input.value] });
  };
  return html(
    "form",
    { onsubmit: submit },
    html("label", {}, `${column} `, html("kbd", { "aria-hidden": "true" }, "E"), input),
    html("button", { class: "action" }, "Save"),
  );
}

function splitForm(row, members) {
  const submit = (event) => {
    event.preventDefault();
    const split = new FormData(event.target).getAll("member");
    changeRows([row], `${counted(split.length, "article")} split off from ${quoted(row.label)}`, {
      split,
    });
  };
  const choice = ([key, name]) => {
    const { title, date } = index.documents[placesByName.get(name)] ?? {};
    const box = html("input", { type: "checkbox", name: "member", value: key });
    return html(
      "label",
      { class: "entry" },
      box,
      html(
        "span",
        { class: "cut" },
        title,
        html("small", {}, [date, name].filter(Boolean).join(" · ")),
      ),
    );
  };
  return html(
    "details",
    { class: "split" },
    html("summary", { class: "action" }, "Split…"),
    html(
      "form",
      { onsubmit: submit },
      members.map(choice),
      html("button", { class: "action" }, "Make these a row of their own"),
    ),
  );
}

function rowControls(row, column, members) {
  const verify = (verified) => () =>
    changeRows([row], `${quoted(row.label)} is ${verified ? "verified" : "not verified"}`, {
      verified,
    });
  const isVerified = ["verified", "disputed"].includes(row.review);
  return html(
    "section",
    { class: "controls" },
    index.review.cells.includes(column) && html("p", {}, cellForm(row, column)),
    html(
      "p",
      {},
      row.review !== "verified" &&
        button(isVerified ? "Verify again" : "Verify the row", verify(true), "V"),
      isVerified && button("Not verified", verify(false)),
      button("Merge with…", () => awaitRow(row), "M"),
    ),
    members.length > 1 && splitForm(row, members),
  );
}
