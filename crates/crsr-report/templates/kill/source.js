// The policy's text, with a mark where a mutant is alive, and its elements from the weakest.

const MAX_REMARKS = 4;

/** A tag's start or end; the long start of an identifier; a comment. */
const TOKENS = /(<\/?[\w:.-]+|\/?>)|(?<=")(?:urn:|https?:)[^"\s<>]*[:#]|<!--.*?(?:-->|$)/g;

/** @param {string} text */
const indentOf = (text) =>
  text.slice(0, text.length - text.trimStart().length).replaceAll("\t", "    ").length;

/**
 * @param {number} row
 * @param {string} tone
 * @param {number} outdent
 */
function sourceRow(row, tone, outdent) {
  const text = rowText(row).trimStart();
  const code = styled(make("span"), "--indent", Math.max(0, indentOf(rowText(row)) - outdent));
  code.append(marked(text, TOKENS, ([token, tag]) => make(tag ? "span.tag" : "span.muted", token)));
  return make(`div.row.${tone}`, make("span", String(lines[row])), code);
}

/** @param {Mutant[]} alive Those of one row. */
function remarks(alive) {
  const links = alive.slice(0, MAX_REMARKS).map((mutant) => {
    const words = make("span.cut", `${mutant.status}: `, withCode(mutant.change));
    return link({ view: "mutants", id: mutant.id }, make(`i.dot.${TONES[mutant.status]}`), words);
  });
  if (alive.length > MAX_REMARKS) {
    const more = make("span.muted", `and ${grouped(alive.length - MAX_REMARKS)} more`);
    links.push(link({ view: "mutants", status: "all", node: String(alive[0].node.index) }, more));
  }
  return make("div.remarks", ...links);
}

function fillListing() {
  const byRow = Map.groupBy(mutants, (mutant) => mutant.row);
  const names = new Map(data.listing.files.map(([name, row]) => [row, name]));
  return new LazyRows(byId("listing"), lines.length, 1.25, (row) => {
    const here = byRow.get(row) ?? [];
    const worst = STATUSES.find(
      (status) => status !== "equivalent" && here.some((one) => one.status === status),
    );
    const alive = here.filter(isAlive);
    const name = names.get(row);
    const element = make("div", sourceRow(row, worst ? TONES[worst] : "", 0));
    if (name !== undefined) element.prepend(make("h3.file", name));
    if (alive.length > 0) element.append(remarks(alive));
    return element;
  });
}

function fillWeakest() {
  const counts = [...Map.groupBy(mutants, (mutant) => mutant.node)].map(([node, own]) => {
    const count = (/** @type {Status} */ status) => own.filter((mutant) => mutant.status === status).length;
    return { node, count, alive: own.filter(isAlive).length };
  });
  const weak = counts.filter(({ alive }) => alive > 0);
  weak.sort((a, b) => b.alive - a.alive || a.node.index - b.node.index);
  const rows = new LazyRows(byId("weakest"), weak.length, 2.6, (index) => {
    const { node, count, alive } = weak[index];
    /** @type {Status[]} */
    const counting = ["killed", "undecided", "survived"];
    const parts = counting.map((status) => styled(make(`i.${TONES[status]}`), "flex-grow", count(status)));
    const share = make("span.muted", `${grouped(alive)} of ${grouped(alive + count("killed"))}`);
    const address = { view: "source", row: String(node.row) };
    const element = link(address, make("span.cut", nodeName(node)), share, make("span.bar", ...parts));
    return Object.assign(element, { className: "weak", title: node.id });
  });
  if (rows.count === 0) byId("weakest").append("There are none: no mutant is alive.");
}

/** Fills the view, and gives the function that goes to an address in it. */
function openSource() {
  fillWeakest();
  const listing = fillListing();
  return (/** @type {URLSearchParams} */ address) => {
    const row = Number(address.get("row") ?? NaN);
    if (!(row in lines)) return;
    const element = listing.at(row);
    element.tabIndex = -1;
    element.focus({ preventScroll: true });
    byId("listing").scrollTop = element.offsetTop - 60;
    byId("listing").scrollIntoView({ block: "nearest" });
  };
}
