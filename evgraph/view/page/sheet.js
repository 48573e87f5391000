// One document's data, as sheet.py wrote it, with the look-ups that the page needs.

const HUES = 8;

function openSheet(sheet) {
  const letters = Array.from(sheet.text); // offsets count code points, where strings count UTF-16
  sheet.length = letters.length;
  sheet.slice = (start, end) => letters.slice(start, end).join("");
  sheet.marks.forEach((mark, number) => {
    Object.assign(mark, { number, start: mark.pieces[0][0], end: mark.pieces.at(-1)[1] });
    mark.words = mark.pieces.map((piece) => sheet.slice(...piece)).join(" … ");
    mark.mistakes = [];
    mark.elements = [];
  });
  sheet.chains.forEach((chain, number) => {
    for (const member of chain) {
      Object.assign(sheet.marks[member], { chain: number, hue: hueOf(number) });
    }
  });
  for (const mistake of sheet.mistakes ?? []) {
    sheet.marks[mistake.mark].mistakes.push(mistake);
    if (mistake.kind !== "extent") continue;
    sheet.marks[mistake.other].mistakes.push({ ...mistake, other: mistake.mark });
  }
  sheet.inOrder = [...sheet.marks].sort((a, b) => a.start - b.start || b.end - a.end);

  // A near miss that lost to a mention on the same words is reached from that mention.
  const taken = new Uint8Array(letters.length);
  for (const mark of sheet.marks) if (mark.kind !== "near") taken.fill(1, mark.start, mark.end);
  for (const mark of sheet.marks) {
    mark.isRival = mark.kind === "near" && taken.subarray(mark.start, mark.end).includes(1);
  }
  return sheet;
}

const isDoubtfulEvent = (mark) => mark.kind === "mention" && (mark.probability ?? 1) < 0.5;
const isDoubtfulLink = (mark) => (mark.link ?? 1) < 0.6;
const hueOf = (chain) => `hue${chain % HUES}`;
const marksOf = (sheet, numbers) => numbers.map((number) => sheet.marks[number]);
const chainOf = (sheet, mark) =>
  isKnown(mark.chain) ? marksOf(sheet, sheet.chains[mark.chain]) : [];
const KIND_NAMES = { mention: "Mention", near: "Near miss", missed: "Missed gold mention" };
