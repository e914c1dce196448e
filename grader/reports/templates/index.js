// The page works without this script: it then shows every row. With it, a long table is shown in
// part, because laying out thousands of rows at each keystroke makes typing lag.
const PAGE = 20;
const collator = new Intl.Collator(undefined, { numeric: true });
const plain = text => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

// Each table's search and order are kept for this tab, so that they survive a visit to a report.
// A browser may refuse storage to a local file, and they then stay in the history instead.
function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return history.state?.[key];
  }
}

function remember(key, state) {
  try {
    sessionStorage.setItem(key, JSON.stringify(state));
  } catch {
    history.replaceState({ ...history.state, [key]: state }, "");
  }
}

function enhance(table) {
  const key = `${location.pathname}#${table.id}`;
  const headers = Array.from(table.tHead.rows[0].cells);
  const rows = Array.from(table.tBodies[0].rows, row => ({
    row,
    values: Array.from(row.cells, cell => cell.dataset.value ?? cell.textContent.trim()),
    text: plain(Array.from(row.cells, cell => cell.matches(".number:not([data-value])") ? "" : cell.textContent).join(" ")),
  }));
  const column = headers.findIndex(header => header.hasAttribute("aria-sort"));
  const state = { search: "", column: Math.max(0, column), sign: 1, all: false, ...recall(key) };
  if (!headers[state.column]) state.column = 0;
  const status = make("span", { className: "soft", role: "status" });
  const more = make("button", { className: "more" });
  let order = [];  // The link of each row that the search finds.

  function sort() {
    const { column, sign } = state;
    const compare = headers[column].matches(".number") ? (a, b) => a - b : collator.compare;
    rows.sort((a, b) => sign * compare(a.values[column], b.values[column]));
    headers.forEach(header => header.removeAttribute("aria-sort"));
    headers[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  }

  function show(all = state.all) {
    const words = plain(state.search).split(/\s+/);
    const found = rows.filter(each => words.every(word => each.text.includes(word)));
    order = found.map(each => each.row.querySelector("th a"));
    const body = make("tbody");
    found.slice(0, all ? Infinity : PAGE).forEach(each => body.append(each.row));
    table.tBodies[0].replaceWith(body);
    status.textContent = found.length ? `Showing ${body.rows.length} of ${found.length}` : "Nobody matches";
    more.textContent = all ? "Show fewer" : `Show all ${found.length}`;
    more.hidden = found.length <= PAGE;
  }

  function update(change) {
    remember(key, Object.assign(state, change));
    if ("sign" in change) sort();
    show();
  }

  headers.forEach((header, column) => {
    const button = make("button");
    button.append(...header.childNodes);
    header.append(button);
    button.onclick = () => update({ column, sign: state.column === column ? -state.sign : 1 });
  });
  const card = table.closest(".card");
  if (table.dataset.search) {
    const label = table.dataset.search;
    const search = make("input", { type: "search", placeholder: label, ariaLabel: label, value: state.search });
    search.oninput = () => update({ search: search.value, all: false });
    const tools = make("p", { className: "tools" });
    tools.append(search, status);
    card.prepend(tools);
  }
  // A report's Next follows this table, as it is sorted and searched when the report is opened.
  function passOrder({ target }) {
    const link = target.closest("th a");
    const entry = each => [decodeURIComponent(each.pathname.split("/").at(-1)), each.textContent];
    if (link) link.hash = `order=${encodeURIComponent(JSON.stringify(order.map(entry)))}`;
  }
  for (const name of ["pointerdown", "focusin", "click"]) table.addEventListener(name, passOrder);
  more.onclick = () => update({ all: !state.all });
  card.append(more);
  addEventListener("beforeprint", () => show(true));
  addEventListener("afterprint", () => show());
  sort();
  show();
}

document.querySelectorAll("table.sortable").forEach(enhance);
for (const link of document.querySelectorAll(".summary a[href^='#']")) {
  link.onclick = () => document.querySelector(`details${link.hash}`)?.toggleAttribute("open", true);
}
