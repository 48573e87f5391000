// The address holds the place, so that Back, a reload and a shared link all keep it.

const standsAlone = window.top === window; // a notebook's frame has no address of its own
let framedPlace = {};

// `#3` is the third document, and `#3&at=10-16` a span in it. Without a number it is the table.
function placeIn(address) {
  const [, number, rest] = address.match(/^#?(\d*)&?(.*)/s);
  return {
    ...Object.fromEntries(new URLSearchParams(rest)),
    document: Number(number) || undefined,
  };
}

const placeNow = () => (standsAlone ? placeIn(location.hash) : framedPlace);

function addressOf({ document, ...rest }) {
  const given = Object.entries(rest).filter(([, value]) => isKnown(value) && value !== "");
  return `#${[document, String(new URLSearchParams(given))].filter(Boolean).join("&")}`;
}

// `isStep` makes it a place that Back returns from.
function remember(place, isStep = false) {
  if (!standsAlone) framedPlace = place;
  else if (addressOf(place) !== (location.hash || "#")) {
    history[isStep ? "pushState" : "replaceState"](null, "", addressOf(place));
  }
}
