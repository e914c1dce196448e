// Draws the page. Whatever people wrote goes in as text, never as HTML.

import { isSameComment, itemWith, lostItems, markOf, scoreOf, store, undecided } from "./store.js";

export const byId = id => document.getElementById(id);

function make(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

// A button that names one of the actions in marking.js.
const button = (action, at, attributes, ...children) =>
  make("button", { "data-action": action, "data-at": at, ...attributes }, ...children);

function signed(points) {
  if (points === null) return make("b", { class: "minus", title: "The markers disagree" }, "?");
  const sign = points < 0 ? "−" : points > 0 ? "+" : "";
  return make("b", { class: points < 0 ? "minus" : points > 0 ? "plus" : "soft" }, sign + Math.abs(points));
}

export const unmarked = question => store.state.answers.filter(({ key }) => !markOf(question, key).done);

export function drawSaving() {
  byId("failure").hidden = !store.failure;
  byId("failure").textContent = store.failure;
  byId("saved").textContent = !store.unsent.length ? "Saved" : store.failure ? "Not saved" : "Saving…";
}

export function draw(question, answer, showsNames) {
  const { title, marker, part, questions, answers } = store.state;
  document.title = `${question.name} · ${title}`;
  byId("title").textContent = title;
  byId("marker").textContent = [`Marking as ${marker}`, part].filter(Boolean).join(" · ");
  byId("questions").replaceChildren(...questions.map((each, at) => {
    const left = unmarked(each).length;
    return button("question", at, { "aria-current": each === question }, each.name, make("small", {}, left ? `${left} left` : "✓"));
  }));
  const left = unmarked(question).length;
  byId("left").textContent = left ? `${left} left` : "All marked";
  byId("bar").style.width = `${100 * (1 - left / answers.length)}%`;
  byId("position").textContent = `Answer ${answers.indexOf(answer) + 1} of ${answers.length}`;
  const shared = answer.names.length > 1 ? `Identical for ${answer.names.length} students` : "";
  byId("names").textContent = showsNames ? answer.names.join(", ") : shared;
  byId("show-names").replaceChildren(make("kbd", {}, "N"), showsNames ? " Hide names" : " Show names");
  byId("undo").disabled = !store.history.length;
  drawMark(question, answer.key);
}

function drawMark(question, key) {
  const mark = markOf(question, key);
  const { marks, problem, offers } = question.views[key];
  const markers = [...new Set(marks.filter(each => each.done).map(each => each.marker))];
  byId("criterion").textContent = question.name;
  byId("state").textContent = mark.done ? `Marked by ${markers.join(" and ")}` : "Not marked";
  const score = mark.done ? `${scoreOf(question, mark.items)} ` : "– ";
  byId("score").replaceChildren(score, make("span", { class: "soft" }, `/ ${question.points}`));
  byId("problem").hidden = !problem;
  byId("problem").replaceChildren(make("strong", {}, problem), ...offers.map((offer, at) => drawOffer(question, offer, at)));
  const row = (action, at, digit, text, points, isOn) =>
    button(action, at, { "aria-pressed": isOn }, make("kbd", {}, digit), make("span", {}, text), points);
  const none = question.fromZero ? "No points" : "Full marks";
  const start = make("b", { class: "soft" }, `${scoreOf(question, [])}`);
  byId("items").replaceChildren(
    make("div", { class: "item" }, row("none", 0, "0", none, start, mark.done && !mark.items.length)),
    ...question.items.map((item, at) => make("div", { class: "item" },
      row("toggle", at, at < 9 ? `${at + 1}` : "·", item.text, signed(item.points), mark.items.includes(item.text)),
      ...item.ids.length ? [button("editItem", at, { class: "link", title: "Reword it, change its points or delete it, for everyone" }, "Edit")] : [],
    )),
  );
  drawComments(question, mark, undecided(question.views[key]).flatMap(each => each.comments ?? []));
}

// A mark whose item is gone cannot be used as it is, because it would lose that item's points.
function drawOffer(question, offer, at) {
  const summary = `${offer.marker}: ${offer.items?.join("; ") || "no items"} `;
  const [lost] = lostItems(question, offer);
  if (Boolean(offer.from_zero) !== question.fromZero) return make("p", {}, summary);
  if (!lost) return make("p", {}, summary, button("offer", at, { class: "link" }, "Use this"));
  const choice = (to, label) => make("li", {}, button("followLost", at, { class: "link", "data-to": to }, label));
  return make("div", {}, make("p", {}, summary), make("p", {}, `In every mark, “${lost}” is now:`),
    make("ul", {}, ...question.items.map(({ text }) => choice(text, text)), choice("", "No item: delete it")));
}

function drawComments(question, mark, fixed) {
  document.querySelectorAll(".remark").forEach(each => each.remove());
  mark.comments.forEach((comment, at) => {
    const item = itemWith(question, comment.text);
    const line = lineOf(comment);
    const place = comment.file && !line ? `${comment.file}: ` : "";
    const buttons = fixed.some(each => isSameComment(each, comment)) ? [] : [
      item ? "" : button("editComment", at, { class: "link" }, "Edit"),
      item ? "" : button("makeItem", at, { class: "link" }, "Make an item"),
      button("removeComment", at, { class: "link" }, "Remove"),
    ];
    const remark = make("section", { class: "remark" }, make("span", {}, place + comment.text),
      item && mark.items.includes(item.text) ? signed(item.points) : "", ...buttons);
    if (line) line.after(remark);
    else byId("general").append(remark);
  });
}

export function lineOf({ file, line }) {
  const card = [...byId("work").querySelectorAll("[data-file]")].find(each => each.dataset.file === file);
  return card?.querySelector(`[data-line="${Number(line)}"]`);
}

// The line that the keyboard has chosen. With none chosen yet, `by` finds the first on the screen.
export const chosenLine = () => byId("work").querySelector(".chosen");
export function chooseLine(by) {
  const lines = [...byId("work").querySelectorAll("[data-line]")].filter(each => each.checkVisibility());
  const [old, top] = [chosenLine(), byId("work").getBoundingClientRect().top];
  const line = old ? lines[lines.indexOf(old) + by] ?? old : lines.find(each => each.getBoundingClientRect().bottom > top);
  old?.classList.remove("chosen");
  line?.classList.add("chosen");
  line?.scrollIntoView({ block: "nearest" });
}

// The next answer opens at the same file or cell, and with the same files folded.
const scroll = { landmark: "", isAtEnd: false, open: new Map() };
const landmarks = () => [...byId("work").querySelectorAll("[data-file], .notebook-cell")];
const nameOf = element => `${element.closest("[data-file]").dataset.file} ${element.querySelector(":scope > span")?.textContent}`;

export function noteScroll() {
  const work = byId("work");
  const upperPart = work.getBoundingClientRect().top + work.clientHeight / 4;
  const passed = landmarks().filter(each => each.checkVisibility() && each.getBoundingClientRect().top < upperPart);
  scroll.landmark = work.scrollTop > 0 && passed.length ? nameOf(passed.at(-1)) : "";
  scroll.isAtEnd = work.scrollTop > 0 && work.scrollTop + work.clientHeight >= work.scrollHeight - 60;
  for (const card of work.querySelectorAll("[data-file]")) scroll.open.set(card.dataset.file, card.open);
}

export function restoreScroll() {
  const work = byId("work");
  for (const card of work.querySelectorAll("[data-file]")) card.open = scroll.open.get(card.dataset.file) ?? card.open;
  work.scrollTop = scroll.isAtEnd ? work.scrollHeight : 0;
  if (!scroll.isAtEnd) landmarks().find(each => nameOf(each) === scroll.landmark)?.scrollIntoView();
}
