// The policy's bit vector, and what each bit stands for.

function openBits() {
  const [first, second = first] = data.spellings;
  byId("bit-count").textContent = counted(data.bits.length, "bit");
  byId("spellings").append(...data.spellings.map((spelling) => make("pre", spelling)));
  return new LazyRows(byId("bit-list"), data.bits.length, 1.65, (index) => {
    const [node, part, says, row] = data.bits[index];
    const opensNode = data.bits[index - 1]?.[0] !== node;
    return make(
      opensNode ? "div.bit.opens" : "div.bit",
      make("span.number.muted", String(index + 1)),
      make("strong", first[index] === second[index] ? first[index] : "either"),
      opensNode ? link({ view: "source", row: String(row) }, nodeName(nodes[node])) : make("span"),
      make("span.muted", data.texts[part]),
      make("code", data.texts[says]),
    );
  });
}
