// Shows the view that the address names, so that links, Back and bookmarks work. Each is filled on first use.

/** @type {Record<string, () => ((address: URLSearchParams) => void) | void>} */
const VIEWS = {
  mutants() {
    const view = new MutantsView();
    return (address) => view.go(address);
  },
  source: openSource,
  operators() {},
  requests: openMatrix,
  bits() {
    openBits();
  },
};

/** @type {Map<string, ((address: URLSearchParams) => void) | void>} */
const opened = new Map();

function showView() {
  const address = new URLSearchParams(location.hash.slice(1));
  const name = Object.keys(VIEWS).find((known) => known === address.get("view")) ?? "mutants";
  for (const known of Object.keys(VIEWS)) byId(known).hidden = known !== name;
  for (const tab of byId("views").querySelectorAll("a"))
    tab.ariaCurrent = tab.hash === `#view=${name}` ? "page" : null;
  if (!opened.has(name)) opened.set(name, VIEWS[name]());
  opened.get(name)?.(address);
}

addEventListener("hashchange", showView);
// The filters may have changed since, so a link to the present address must work too.
addEventListener("click", ({ target }) => {
  if (target instanceof Element && target.closest("a")?.hash === location.hash) showView();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search") || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  if (byId("mutants").hidden) {
    history.pushState(null, "", "#view=mutants");
    showView();
  }
  byId("search").focus();
});
byId("views").hidden = false;
showView();
