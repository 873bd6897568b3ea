// All that is known of one mutant.

const MAX_EXCERPT_ROWS = 12;

/**
 * @param {string} text
 * @param {string} separator
 */
function splitOnce(text, separator) {
  const at = text.indexOf(separator);
  return at < 0 ? [text, ""] : [text.slice(0, at), text.slice(at + separator.length)];
}

/**
 * @param {string} who
 * @param {string} tone
 * @param {string} answer
 */
function answerBox(who, tone, answer) {
  const [decision, rest] = splitOnce(answer, " ");
  return make(`div.${tone}`, make("div.muted.small", who), make("strong", decision), make("div.small", rest));
}

/** @param {Mutant} mutant */
function witnessOf(mutant) {
  const witness = witnesses[mutant.number - 1];
  if (!witness) return [make("p", "No request notices it. Run without --no-prove to get one that would.")];
  const pairs = witness.parts.map((part) => splitOnce(part, " = "));
  const request = make(
    "dl.request",
    ...pairs.flatMap(([name, value]) => [make("dt", name), make("dd", value)]),
  );
  const answers = [
    answerBox("The policy answers", "neutral", witness.answer),
    answerBox("The mutant answers", "bad", mutant.note),
  ];
  return [
    make("h3", "A request that would kill it", witness.file ? ` · ${witness.file}` : ""),
    pairs.length > 0 ? request : make("p", "A request with no attributes."),
    make("div.answers", ...answers),
  ];
}

/** @param {Mutant} mutant */
function evidenceOf(mutant) {
  switch (mutant.status) {
    case "survived":
      return witnessOf(mutant);
    case "killed":
      return [
        make(
          "p",
          `Killed by ${counted(mutant.number, "request")}. The first is `,
          make("code", mutant.note),
          ".",
        ),
      ];
    case "equivalent":
      return [
        make("p", `Proved equivalent: ${byId("detail").dataset.proved}. It does not count in the score.`),
      ];
    case "undecided":
      return [make("p", `Neither a request nor a proof was found: ${mutant.note}. It counts as not killed.`)];
  }
}

/** @param {Mutant} mutant */
function excerptOf({ row, rows, status }) {
  const shown = Array.from({ length: Math.min(rows, MAX_EXCERPT_ROWS) }, (_, offset) => {
    return sourceRow(row + offset, offset === 0 ? TONES[status] : "", indentOf(rowText(row)));
  });
  const place = link({ view: "source", row: String(row) }, `${fileOf(row)}:${lines[row]}`);
  return [make("h3", place), make("div.excerpt", ...shown)];
}

/** @param {Mutant} mutant */
function bitsOf(mutant) {
  if (!mutant.bits) return [];
  const spellings = mutant.bits.split(" ").map((spelling, which) => {
    const digits = Array.from(spelling, (bit, at) =>
      bit === data.spellings[which][at] ? bit : make("mark", bit),
    );
    return make("pre", ...digits);
  });
  return [make("h3", "Its bit vector, with the changes marked"), ...spellings];
}

/** @param {Mutant} mutant */
function detailOf(mutant) {
  const { node, operator, status } = mutant;
  const element = link({ view: "mutants", status: "all", node: String(node.index) }, nodeName(node));
  element.title = `Every mutant of ${node.id}`;
  const parent = node.parent === null ? "" : `In ${nodeName(nodes[node.parent])} · `;
  return [
    make("div", make(`span.badge.${TONES[status]}`, status), " ", make("code.muted", mutant.id)),
    make("h2", element),
    make("p", withCode(mutant.change)),
    make("p.muted.small", `${parent}${operator.name}: `, withCode(operator.description)),
    ...evidenceOf(mutant),
    ...excerptOf(mutant),
    ...bitsOf(mutant),
  ];
}
