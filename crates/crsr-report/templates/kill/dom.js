// Makes elements. Every text goes in as a text node, so none is ever read as markup.

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {string} selector A tag and its classes: `p.muted.small`.
 * @param {...(Node | string)} children
 */
function make(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ");
  element.append(...children);
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {string} property
 * @param {string | number} value
 */
function styled(element, property, value) {
  element.style.setProperty(property, String(value));
  return element;
}

/**
 * A link to a view of this page.
 * @param {Record<string, string>} address
 * @param {...(Node | string)} children
 */
function link(address, ...children) {
  const element = make("a", ...children);
  element.setAttribute("href", `#${new URLSearchParams(address)}`);
  return element;
}

/**
 * `text` in pieces, with what `mark` makes in place of each match.
 * @param {string} text
 * @param {RegExp} pattern
 * @param {(match: RegExpExecArray) => Node | string} mark
 */
function marked(text, pattern, mark) {
  const pieces = document.createDocumentFragment();
  let done = 0;
  for (const match of text.matchAll(pattern)) {
    pieces.append(text.slice(done, match.index), mark(match));
    done = match.index + match[0].length;
  }
  pieces.append(text.slice(done));
  return pieces;
}

/**
 * Shows a `name` as code. A value in quotes stays as it is.
 * @param {string} text
 */
const withCode = (text) =>
  marked(text, /"(?:[^"\\]|\\.)*"|`([\w-]+)`/g, ([whole, name]) => (name ? make("code", name) : whole));

/** @param {number} number */
const grouped = (number) => number.toLocaleString("en");

/**
 * @param {number} count
 * @param {string} noun
 */
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Fills a scrolling pane with rows, making each run of them only when it comes near. */
class LazyRows {
  static RUN = 100;

  /**
   * @param {HTMLElement} holder The pane, or an element in it.
   * @param {number} count
   * @param {number} height A row's likely height, in rem.
   * @param {(index: number) => HTMLElement} makeRow
   */
  constructor(holder, count, height, makeRow) {
    this.count = count;
    this.makeRow = makeRow;
    this.runs = Array.from({ length: Math.ceil(count / LazyRows.RUN) }, (_, run) => {
      return styled(
        make("div"),
        "height",
        `${Math.min(LazyRows.RUN, count - run * LazyRows.RUN) * height}rem`,
      );
    });
    this.observer = new IntersectionObserver(
      (entries) => {
        for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
          this.fill(this.runs.indexOf(/** @type {HTMLElement} */ (target)));
        }
      },
      { root: holder.closest(".pane"), rootMargin: "100%" },
    );
    this.runs.forEach((run) => this.observer.observe(run));
    holder.replaceChildren(...this.runs);
    holder.scrollTop = 0;
    this.fill(0);
  }

  /** @param {number} number */
  fill(number) {
    const run = this.runs[number];
    if (!run || run.hasChildNodes()) return;
    const end = Math.min((number + 1) * LazyRows.RUN, this.count);
    for (let index = number * LazyRows.RUN; index < end; index++) run.append(this.makeRow(index));
    run.style.height = "";
    this.observer.unobserve(run);
  }

  /**
   * The row at `index`. Its neighbours are made too, so that they do not move it later.
   * @param {number} index
   */
  at(index) {
    const number = Math.floor(index / LazyRows.RUN);
    [number - 1, number, number + 1].forEach((near) => this.fill(near));
    return /** @type {HTMLElement} */ (this.runs[number].children[index % LazyRows.RUN]);
  }
}
