// What changed with a correction: in the article, and in the table.

const spanOf = (mark) => [mark.start, mark.end];

// Gives each mention that changed or went, with how.
function markChanges(before, after) {
  const bySpan = (sheet) =>
    new Map(
      sheet.marks
        .filter(({ kind }) => kind === "mention")
        .map((mark) => [String(spanOf(mark)), mark]),
    );
  const [old, now] = [before, after].map(bySpan);
  const aspects = (sheet, mark) => ({
    type: mark.type,
    label: JSON.stringify(mark.attributes),
    argument: JSON.stringify(mark.arguments.map((parts) => parts.slice(0, 4)).sort()),
    chain: chainOf(sheet, mark)
      .filter((other) => other !== mark)
      .map(spanOf)
      .join(),
  });
  const changes = [...old]
    .filter(([span]) => !now.has(span))
    .map(([, mark]) => ({ mark, how: "gone" }));
  for (const [span, mark] of now) {
    const [was, is] = [old.has(span) && aspects(before, old.get(span)), aspects(after, mark)];
    const how = was
      ? Object.keys(is)
          .filter((name) => was[name] !== is[name])
          .join(", ")
      : "new";
    if (!how) continue;
    mark.isChanged = true;
    changes.push({ mark, how });
  }
  return changes;
}

function otherChanges(sheet, stated) {
  const others = sheet.changes.filter(({ mark }) => !stated.includes(String(spanOf(mark))));
  const names = others.map(({ mark, how }) => `${quoted(mark.words)} (${how})`);
  const more = names.length > 4 ? `, and ${names.length - 4} more` : "";
  return names.length ? ` With it changed: ${names.slice(0, 4).join(", ")}${more}.` : "";
}

// If nothing differs, the earlier marks stay.
function markChangedCells(before, after, columns) {
  const old = new Map(before.map((row) => [row.id, row]));
  for (const row of after) {
    const differs = (column) => cellText(old.get(row.id)?.[column]) !== cellText(row[column]);
    row.changed = new Set(columns.filter(differs));
  }
  if (after.some((row) => row.changed.size)) return;
  for (const row of after) row.changed = old.get(row.id)?.changed;
}
