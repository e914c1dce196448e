// What each key and click does.

import { change, isSameComment, itemWith, lostItems, markOf, questionNamed, request, store, sync, undecided, undo } from "./store.js";
import { byId, chooseLine, chosenLine, draw, drawSaving, lineOf, noteScroll, restoreScroll, unmarked } from "./view.js";

const FETCHED_AHEAD = 3;
const SYNC_MILLISECONDS = 2000;
const place = { name: "", key: "" };
const pages = new Map();  // The promise of each answer's files, by its key.
let shownKey = "";
let showsNames = false;

const question = () => questionNamed(place.name);
const answer = () => store.state.answers.find(each => each.key === place.key);
const mark = () => markOf(question(), place.key);
const openEditor = () => document.querySelector(".editor");

function redraw() {
  drawSaving();
  if (!store.state?.answers.length) return;
  if (!question() || !answer()) {
    const first = question() ?? store.state.questions.find(each => unmarked(each).length) ?? store.state.questions[0];
    go(first.name, (unmarked(first)[0] ?? store.state.answers[0]).key);
  }
  draw(question(), answer(), showsNames);
}

function pageOf(key) {
  if (!pages.has(key)) pages.set(key, request(`work/${key}`).then(response => response.text()));
  return pages.get(key);
}

// The other answers, beginning after this one.
function following() {
  const { answers } = store.state;
  const at = answers.indexOf(answer());
  return [...answers.slice(at + 1), ...answers.slice(0, at)];
}

const nextUnmarked = () => following().filter(({ key }) => !markOf(question(), key).done);

async function go(name, key) {
  openEditor()?.remove();
  Object.assign(place, { name, key });
  if (key === shownKey) return;
  if (shownKey) noteScroll();
  shownKey = "";
  byId("work").replaceChildren();
  byId("checks").replaceChildren();
  const page = document.createElement("template");
  try {
    page.innerHTML = await pageOf(key);  // The command has escaped all of the student's text.
  } catch (error) {
    pages.delete(key);
    if (place.key === key) byId("work").textContent = error.message;
    return;
  }
  if (place.key !== key) return;
  const [checks, files] = page.content.children;
  byId("checks").replaceChildren(checks);
  byId("work").replaceChildren(files);
  byId("work").focus();
  shownKey = key;
  redraw();
  restoreScroll();
  for (const ahead of [...nextUnmarked().slice(0, FETCHED_AHEAD), ...following().slice(0, 1)]) {
    pageOf(ahead.key).catch(() => pages.delete(ahead.key));
  }
}

const setMark = parts => change(question(), place.key, { mark: parts });

// An item that was made at a line takes that comment with it when it is turned off.
function setItems(items, done = items.length > 0) {
  const dropped = mark().items.filter(text => !items.includes(text));
  setMark({ items, done, comments: mark().comments.filter(({ text }) => !dropped.includes(text)) });
}

// `comment` is the one to edit, or only the place of a new one. `item` is an item to edit instead.
function edit({ comment = {}, item, asItem = false }) {
  if (openEditor()?.elements.words.value.trim()) return openEditor().elements.words.focus();
  openEditor()?.remove();
  const form = byId("editor").content.firstElementChild.cloneNode(true);
  const { words, points, cancel, saveComment, saveItem, deleteItem } = form.elements;
  words.value = item?.text ?? comment.text ?? "";
  deleteItem.hidden = !item;
  points.value = item?.points ?? "";
  points.placeholder = question().fromZero ? "1" : "-1";
  if (asItem) {
    saveComment.remove();
    saveItem.className = "primary";
  }
  const close = () => {
    form.remove();
    byId("work").focus();
    redraw();
  };
  cancel.onclick = close;
  deleteItem.onclick = () => {
    if (!confirm(`Delete “${item.text}” from every mark that uses it? Those scores will change.`)) return;
    change(question(), place.key, { rename: { text: item.text, to: "" } });
    close();
  };
  form.oninput = () => words.setCustomValidity("");
  form.onkeydown = event => {
    if (event.key === "Escape") close();
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.target.tagName === "BUTTON") return;
    event.preventDefault();
    event.stopPropagation();
    form.requestSubmit(asItem || points.value ? saveItem : saveComment);
  };
  form.onsubmit = event => {
    event.preventDefault();
    const text = words.value.trim();
    const isItem = event.submitter === saveItem;
    if (!text || store.failure) return;
    if (isItem && !points.value && (item || !itemWith(question(), text))) return points.focus();
    words.setCustomValidity(isItem ? whyRefused(text, points.value, item) : "");
    if (!words.reportValidity()) return;
    if (item) saveEdit(item, text, Number(points.value));
    else save(comment, text, isItem ? Number(points.value) : null);
    close();
  };
  const line = lineOf(comment);
  if (line) line.after(form);
  else byId("general").append(form);
  (asItem && words.value ? points : words).focus();
  form.scrollIntoView({ block: "nearest" });
}

// Marks find an item by its words, so two items never have the same, not even one after the other.
function whyRefused(text, points, edited) {
  if (!edited && undecided(question().views[place.key]).length) {
    return "Settle this answer's earlier marks first, as an item would replace them. A comment without points is saved now.";
  }
  const other = itemWith(question(), text);
  const former = question().renamed.find(each => each.text === text && each.now !== text);
  if (other && edited) return other.text === edited.text ? "" : "Another item has these words.";
  if (other && points && Number(points) !== other.points) {
    const fix = other.ids.length ? "with its Edit button" : "in the rubric";
    return `This item is worth ${other.points ?? "disputed points"}. Leave the points empty to use it, or change them ${fix}.`;
  }
  if (other || !former || former.now === edited?.text) return "";
  return "A renamed or deleted item had these words. Choose others.";
}

function saveEdit(item, text, points) {
  change(question(), place.key, {
    item: points === item.points ? undefined : { text: item.text, points },
    rename: text === item.text ? undefined : { text: item.text, to: text },
  });
}

function commentOn(line) {
  const { file } = line.closest("[data-file]").dataset;
  const cell = line.dataset.cell?.split(",").map(Number);
  edit({ comment: { file, cell, line: Number(line.dataset.line), quote: line.textContent.trim() } });
}

// With points, the comment becomes an item, and is given to this answer.
function save(old, text, points) {
  const comment = { ...old, text };
  const comments = mark().comments.filter(each => !isSameComment(each, old) && !isSameComment(each, comment));
  if (points === null) return setMark({ comments: [...comments, comment] });
  change(question(), place.key, {
    item: itemWith(question(), text) ? undefined : { text, points },
    mark: { items: [...new Set([...mark().items, text])], done: true, comments: old.file ? [...comments, comment] : comments },
  });
}

function step(by) {
  const { answers } = store.state;
  go(place.name, answers.at((answers.indexOf(answer()) + by) % answers.length).key);
}

function openQuestion(chosen) {
  go(chosen.name, unmarked(chosen)[0]?.key ?? place.key);
}

// These change the answer's mark, so they do nothing unless its files are on the screen.
const markingActions = {
  toggle(at) {
    const { items } = mark();
    const text = question().items[at]?.text;
    if (text) setItems(items.includes(text) ? items.filter(each => each !== text) : [...items, text]);
  },
  none: () => setItems([], !mark().done || mark().items.length > 0),
  offer(at) {
    const offer = question().views[place.key].offers[at];
    // A comment on work that has since changed is kept only if its line is still the same.
    const fitting = (offer.comments ?? []).filter(each => !each.file || lineOf(each)?.textContent.trim() === (each.quote ?? ""));
    setMark({ items: offer.items ?? [], done: true, comments: [...mark().comments, ...fitting] });
  },
  followLost(at, to) {
    const [text] = lostItems(question(), question().views[place.key].offers[at]);
    change(question(), place.key, { rename: { text, to } });
  },
  chooseLine: () => chosenLine() ? markingActions.leaveLine() : chooseLine(0),
  leaveLine: () => chosenLine()?.classList.remove("chosen"),
  newItem: () => edit({ asItem: true }),
  editItem: at => edit({ item: question().items[at], asItem: true }),
  newComment() {
    if (chosenLine()) commentOn(chosenLine());
    else edit({});
    markingActions.leaveLine();
  },
  editComment: at => edit({ comment: mark().comments[at] }),
  makeItem: at => edit({ comment: mark().comments[at], asItem: true }),
  removeComment: at => setMark({ comments: mark().comments.filter((_, index) => index !== at) }),
};
const movingActions = {
  question: at => openQuestion(store.state.questions[at]),
  previous: () => step(-1),
  next: () => step(1),
  lineUp: () => chooseLine(-1),
  lineDown: () => chooseLine(1),
  nextUnmarked() {
    const [next] = nextUnmarked();
    const waiting = store.state.questions.find(each => unmarked(each).length);
    if (next) go(place.name, next.key);
    else if (waiting && mark().done) openQuestion(waiting);
  },
  undo() {
    const undone = undo();
    if (undone) go(undone.name, undone.key);
  },
};
const KEYS = {
  0: "none", i: "newItem", c: "newComment", u: "undo", n: "names", l: "chooseLine",
  Enter: "nextUnmarked", ArrowLeft: "previous", ArrowRight: "next",
};

const KEYS_ON_A_LINE = { ArrowUp: "lineUp", ArrowDown: "lineDown", Enter: "newComment", Escape: "leaveLine" };

function act(name, at, to) {
  if (!store.state?.answers.length) return;
  const draft = openEditor()?.elements.words;
  if (name === "names") showsNames = !showsNames;
  else if (name in movingActions && draft?.value.trim()) draft.focus();  // Moving on would lose it.
  else if (name in movingActions) movingActions[name](at);
  else if (shownKey === place.key) markingActions[name](at, to);
  redraw();
}

document.addEventListener("keydown", event => {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  // The digit's place counts too, because some keyboards need Shift for it.
  const digit = /^\d$/.test(key) ? key : event.code.match(/^Digit(\d)$/)?.[1];
  const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
  const keys = chosenLine() ? { ...KEYS, ...KEYS_ON_A_LINE } : KEYS;
  const name = hasModifier ? key === "z" && !event.altKey && !event.shiftKey && "undo" : keys[digit ?? key] ?? (digit && "toggle");
  const isForControl = key === "Enter" && event.target.closest("button, summary, a");
  if (!name || isForControl || event.target.closest(".editor")) return;
  event.preventDefault();
  if (!event.repeat || name in movingActions) act(name, Number(digit) - 1);
});

document.addEventListener("click", event => {
  const { action, key, at, to } = event.target.closest("button")?.dataset ?? {};
  const line = event.target.closest("[data-line]");
  // After a click, Enter must move on, and not press the same control again.
  if (event.detail && !event.target.closest(".editor")) byId("work").focus();
  if (action || key) act(action ?? KEYS[key], Number(at), to);
  else if (line && getSelection().isCollapsed) commentOn(line);
});

addEventListener("beforeunload", event => store.unsent.length && event.preventDefault());
store.onChange = redraw;
setInterval(sync, SYNC_MILLISECONDS);
sync();
