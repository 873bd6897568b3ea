// The list of mutants, its filters, and the choice of one by pointer or keyboard.

const PAGE_ROWS = 10;
const SELECTED = '[aria-selected="true"]';

class MutantsView {
  search = /** @type {HTMLInputElement} */ (byId("search"));
  operator = /** @type {HTMLSelectElement} */ (byId("operator"));
  list = byId("list");
  /** @type {string} */
  status = STATUSES.find((status) => mutants.some((one) => one.status === status && isAlive(one))) ?? "all";
  /** @type {PolicyNode | undefined} */
  node;
  /** @type {Mutant[]} */
  shown = [];
  chosen = 0;
  /** @type {LazyRows | undefined} */
  rows;
  /** @type {string[] | undefined} What the search looks in, made on first use. */
  searched;
  choices = [...STATUSES, "all"].map((status) => {
    const radio = Object.assign(document.createElement("input"), {
      type: "radio",
      name: "status",
      value: status,
    });
    radio.addEventListener("change", () => this.setStatus(status));
    const count = make("span.number");
    byId("statuses").append(make("label", radio, `${status[0].toUpperCase()}${status.slice(1)} `, count));
    return { status, radio, count };
  });

  constructor() {
    this.search.addEventListener("input", () => this.filter());
    this.search.addEventListener("keydown", (event) => {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      event.preventDefault();
      this.list.focus();
    });
    this.operator.addEventListener("change", () => this.filter());
    this.list.addEventListener("keydown", (event) => this.move(event));
    byId("element").addEventListener("click", () => {
      this.node = undefined;
      this.filter();
      this.list.focus();
    });
    // Before a link is followed, so that Back returns to the same mutant.
    byId("detail").addEventListener("click", () => history.replaceState(null, "", `#${this.address()}`));
    this.filter();
  }

  address() {
    const [node, id] = [String(this.node?.index ?? ""), this.shown[this.chosen]?.id ?? ""];
    const parts = {
      view: "mutants",
      status: this.status,
      operator: this.operator.value,
      node,
      search: this.search.value,
      id,
    };
    return new URLSearchParams(Object.entries(parts).filter(([, value]) => value));
  }

  /** @param {URLSearchParams} address */
  go(address) {
    if (address.size <= 1) return;
    const id = address.get("id")?.toLowerCase();
    const wanted = id ? mutants.find((mutant) => mutant.id.toLowerCase() === id) : undefined;
    this.search.value = address.get("search") ?? "";
    this.operator.value = address.get("operator") ?? "";
    this.node = nodes[Number(address.get("node") ?? NaN)];
    this.setStatus(address.get("status") ?? wanted?.status ?? "all");
    if (wanted) this.choose(this.shown.indexOf(wanted));
    this.list.focus();
  }

  /** @param {string} status */
  setStatus(status) {
    this.status = status;
    this.filter();
  }

  /** The mutants that pass every filter but that of the status. */
  matching() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const operator = this.operator.value;
    if (words.length > 0) this.searched ??= mutants.map(searchedText);
    return mutants.filter(
      (mutant, index) =>
        (!operator || mutant.operator.name === operator || mutant.operator.family === operator) &&
        (!this.node || mutant.node === this.node) &&
        words.every((word) => this.searched?.[index].includes(word)),
    );
  }

  filter() {
    const matching = this.matching();
    for (const { status, radio, count } of this.choices) {
      const having = matching.filter((mutant) => status === "all" || mutant.status === status);
      radio.checked = status === this.status;
      count.textContent = grouped(having.length);
      if (radio.checked) this.shown = having;
    }
    byId("found").textContent = `${grouped(this.shown.length)} of ${counted(mutants.length, "mutant")}`;
    Object.assign(byId("element"), {
      hidden: !this.node,
      textContent: this.node ? `Only ${nodeName(this.node)} ×` : "",
    });
    this.rows?.observer.disconnect();
    this.rows = new LazyRows(this.list, this.shown.length, 3.75, (index) => this.option(index));
    this.list.removeAttribute("aria-activedescendant");
    byId("detail").replaceChildren(make("p.muted", "No mutant fits these filters."));
    this.choose(0);
  }

  /** @param {number} index */
  option(index) {
    const { node, operator, status, change } = this.shown[index];
    const dot = Object.assign(make(`i.dot.${TONES[status]}`), { role: "img", ariaLabel: status });
    const top = make("div", dot, make("span.cut", nodeName(node)), make("code.muted", operator.name));
    const option = make("div.option", top, make("div.cut.muted.small", withCode(change)));
    option.addEventListener("click", () => this.choose(index));
    const position = { ariaPosInSet: String(index + 1), ariaSetSize: String(this.shown.length) };
    return Object.assign(option, { id: `option-${index}`, role: "option", ariaSelected: "false" }, position);
  }

  /** @param {number} index */
  choose(index) {
    if (!this.rows || this.shown.length === 0) return;
    this.list.querySelector(SELECTED)?.setAttribute("aria-selected", "false");
    this.chosen = Math.max(0, Math.min(index, this.shown.length - 1));
    const option = this.rows.at(this.chosen);
    option.ariaSelected = "true";
    this.list.setAttribute("aria-activedescendant", option.id);
    const least = option.offsetTop + option.offsetHeight - this.list.clientHeight;
    this.list.scrollTop = Math.min(Math.max(this.list.scrollTop, least), option.offsetTop);
    byId("detail").replaceChildren(...detailOf(this.shown[this.chosen]));
    byId("detail").scrollTop = 0;
  }

  /** @param {KeyboardEvent} event */
  move(event) {
    /** @type {Record<string, number | undefined>} */
    const steps = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: PAGE_ROWS,
      PageUp: -PAGE_ROWS,
      End: Infinity,
      Home: -Infinity,
    };
    const step = steps[event.key];
    if (step === undefined) return;
    event.preventDefault();
    this.choose(this.chosen + step);
    this.list.querySelector(SELECTED)?.scrollIntoView({ block: "nearest" });
  }
}

/** @param {Mutant} mutant */
function searchedText({ id, node, change, note }) {
  const parent = node.parent === null ? "" : nodes[node.parent].short;
  return `${id} ${node.kind} ${node.id} ${parent} ${change} ${note}`.toLowerCase();
}
