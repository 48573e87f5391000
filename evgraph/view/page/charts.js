// Counts of the table's rows over time and by type. A bar filters the table.

const MOST_BARS = 48;
const MOST_TYPES = 6;

function tally(keys) {
  const counts = new Map();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}

// Every day, month or year from the first date to the last: the finest of these that fit.
function periodsOf(dates) {
  const sorted = [...dates].sort();
  for (const [length, unit] of [
    [10, "Date"],
    [7, "Month"],
    [4, "FullYear"],
  ]) {
    const known = sorted.filter((date) => date.length >= length);
    if (known.length < 0.9 * sorted.length) continue;
    const day = new Date(known[0].slice(0, length));
    const periods = [];
    while (periods.at(-1) !== known.at(-1).slice(0, length) && periods.length <= 1000) {
      periods.push(day.toISOString().slice(0, length));
      day[`setUTC${unit}`](day[`getUTC${unit}`]() + 1);
    }
    if (periods.length <= MOST_BARS || length === 4) return periods.slice(-2 * MOST_BARS);
  }
}

function timeChart(rows, chosen, choose) {
  const dates = rows.map((row) => row.date).filter((date) => /^[12]\d{3}(-\d\d){0,2}$/.test(date));
  if (!dates.length) return null;
  const periods = periodsOf(dates);
  const counts = tally(dates.map((date) => date.slice(0, periods[0].length)));
  const most = Math.max(1, ...periods.map((period) => counts.get(period) ?? 0));
  const bar = (period) => {
    const count = counts.get(period) ?? 0;
    const title = `${period}: ${count}`;
    const state = { title, "aria-label": title, "aria-pressed": String(period === chosen) };
    return html(
      "button",
      { ...state, disabled: !count, onclick: () => choose(period) },
      html("i", { style: `height: ${(100 * count) / most}%` }),
    );
  };
  const left = rows.length - periods.reduce((sum, period) => sum + (counts.get(period) ?? 0), 0);
  return html(
    "figure",
    { class: "over-time" },
    html(
      "h3",
      {},
      "Over time",
      html("span", { class: "scope" }, `up to ${most}`, left > 0 && `; ${left} not shown`),
    ),
    html("div", { class: "bars" }, periods.map(bar)),
    html("p", { class: "ends" }, quiet(periods[0]), periods.length > 1 && quiet(periods.at(-1))),
  );
}

function typeChart(rows, chosen, choose) {
  const counts = [...tally(rows.map((row) => row.type ?? ""))].sort((a, b) => b[1] - a[1]);
  const bar = ([type, count]) =>
    html(
      "button",
      { "aria-pressed": String(type === chosen), onclick: () => choose(type) },
      html("span", { class: "cut" }, type),
      html("span", {}, html("i", { style: `width: ${(100 * count) / counts[0][1]}%` })),
      html("span", { class: "figure" }, count.toLocaleString("en")),
    );
  const more = counts.length > MOST_TYPES && `${MOST_TYPES} of ${counts.length}`;
  return html(
    "figure",
    { class: "by-type" },
    html("h3", {}, "By type", html("span", { class: "scope" }, more)),
    counts.slice(0, MOST_TYPES).map(bar),
  );
}
