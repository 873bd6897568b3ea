// Unpacks the data that src/html/data.rs writes.

/**
 * @typedef {"survived" | "undecided" | "equivalent" | "killed"} Status
 * @typedef {{ name: string, family: string, description: string }} Operator
 * @typedef {{ index: number, kind: string, id: string, short: string, parent: number | null, row: number, rows: number }} PolicyNode
 * @typedef {{ parts: string[], answer: string, file: string | null }} Witness
 * @typedef {{ mutantsPerColumn: number, rows: [requests: number, kills: number[]][], names: string[] }} Matrix
 */

/**
 * @typedef {object} Mutant
 * @property {string} id
 * @property {Operator} operator
 * @property {PolicyNode} node
 * @property {number} row Its first row in the listing.
 * @property {number} rows How many it has.
 * @property {Status} status
 * @property {string} change
 * @property {string} bits Its spellings, if it has any.
 * @property {string} note Its first killer, its answer to its witness, or why it is undecided.
 * @property {number} number Its kills, or its witness counted from 1.
 */

/**
 * @typedef {object} Data
 * @property {string[]} texts
 * @property {{ texts: string[], files: [name: string, row: number][], rows: number[], continued: number[] }} listing
 * @property {[string, string, string][]} operators
 * @property {[string, string, string, number | null, number, number][]} nodes
 * @property {[string, number, number, number, number, number, number, number, number, number][]} mutants
 * @property {[number[], number, string | null][]} witnesses
 * @property {string[]} spellings
 * @property {[node: number, part: number, says: number, row: number][]} bits
 * @property {Matrix | null} matrix
 */

/** @type {Data} */
const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {Status[]} */
const STATUSES = ["survived", "undecided", "equivalent", "killed"];
const TONES = { survived: "bad", undecided: "unsure", equivalent: "neutral", killed: "good" };

/** @type {Operator[]} */
const operators = data.operators.map(([name, family, description]) => ({ name, family, description }));

/** @type {PolicyNode[]} */
const nodes = data.nodes.map(([kind, id, short, parent, row, rows], index) => {
  return { index, kind, id, short, parent, row, rows };
});

/** @type {Witness[]} */
const witnesses = data.witnesses.map(([parts, answer, file]) => {
  return { parts: parts.map((part) => data.texts[part]), answer: data.texts[answer], file };
});

/** @type {Mutant[]} */
const mutants = data.mutants.map(([id, operator, node, row, rows, status, change, bits, note, number]) => ({
  id,
  operator: operators[operator],
  node: nodes[node],
  row,
  rows,
  status: STATUSES[status],
  change: data.texts[change] || operators[operator].description,
  bits: data.texts[bits],
  note: data.texts[note],
  number,
}));

/** Each row's line in its file. */
const lines = new Uint32Array(data.listing.rows.length);
{
  const firstRows = new Set(data.listing.files.map(([, row]) => row));
  const continued = new Set(data.listing.continued);
  for (let row = 0; row < lines.length; row++) {
    lines[row] = firstRows.has(row) ? 1 : lines[row - 1] + (continued.has(row) ? 0 : 1);
  }
}

/** @param {number} row */
const rowText = (row) => data.listing.texts[data.listing.rows[row]];

/** @param {number} row */
const fileOf = (row) => data.listing.files.findLast(([, first]) => first <= row)?.[0] ?? "";

/** @param {Mutant} mutant */
const isAlive = (mutant) => mutant.status === "survived" || mutant.status === "undecided";

/** @param {PolicyNode} node */
const nodeName = (node) => `${node.kind} ${node.short}`;
