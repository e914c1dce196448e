// The class page puts its table's present order after the "#". Without one, the links go by name.
if (location.hash.startsWith("#order=")) {
  const { hash } = location;
  const order = JSON.parse(decodeURIComponent(hash.slice("#order=".length)));
  const here = decodeURIComponent(location.pathname.split("/").at(-1));
  const at = order.findIndex(([page]) => page === here);
  const pager = document.querySelector(".pager");
  const add = (rel, [page, name] = [], label) => {
    const href = encodeURIComponent(page) + hash;
    if (page) pager.append(Object.assign(document.createElement("a"), { rel, href, textContent: label(name) }));
  };
  if (at >= 0) {
    pager.querySelectorAll("[rel]").forEach(link => link.remove());
    add("prev", order[at - 1], name => `← Previous: ${name}`);
    add("next", order[at + 1], name => `Next: ${name} →`);
  }
}
