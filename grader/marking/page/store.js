// The marks. A change shows at once, and is sent to the command in the background.

export const store = { state: null, unsent: [], history: [], failure: "", onChange() {} };
const GONE = "The command has stopped or cannot be reached. Run `grade by-hand` again, and open its new address.";
let changes = 0;
let isSending = false;

export async function request(address, options) {
  const response = await fetch(address, options).catch(() => null);
  if (response?.ok) return response;
  throw new Error(response?.status === 409 ? await response.text() : GONE);
}

// Saves what is waiting, and then fetches what other markers have done.
export async function sync() {
  await send();
  if (store.unsent.length) return;
  const before = changes;
  const failure = store.failure;
  let state = null;
  try {
    const response = await request(`state?since=${store.state?.version ?? ""}`);
    if (response.status !== 204) state = await response.json();
    store.failure = "";
  } catch (error) {
    store.failure = error.message;
  }
  // If a key was pressed meanwhile, the reply is already out of date.
  if (state && before === changes) adopt(state);
  if (state || failure !== store.failure) store.onChange();
}

// Items keep their keys while the page is open, whatever other markers add.
function adopt(state) {
  for (const question of state.questions) {
    const known = questionNamed(question.name)?.items.map(item => item.text) ?? [];
    const place = item => known.includes(item.text) ? known.indexOf(item.text) : known.length;
    question.items.sort((one, other) => place(one) - place(other));
  }
  store.state = state;
}

async function send() {
  if (isSending || !store.unsent.length) return;
  isSending = true;
  try {
    while (store.unsent.length) {
      const batch = [...store.unsent];
      await request("entries", { method: "POST", body: JSON.stringify(batch) });
      store.unsent.splice(0, batch.length);
    }
    store.failure = "";
  } catch (error) {
    store.failure = `Your last change was not saved. ${error.message}`;
  }
  isSending = false;
  store.onChange();
}

function write(entry) {
  const written = { id: crypto.randomUUID().replaceAll("-", "").slice(-14), ...entry };
  changes += 1;
  store.unsent.push(written);
  return { marker: store.state.marker, ...written };
}

export const questionNamed = name => store.state?.questions.find(each => each.name === name);
export const itemWith = (question, text) => question.items.find(item => item.text === text);
export const lostItems = (question, mark) => (mark.items ?? []).filter(text => !itemWith(question, text));
export const isSameComment = (one, other) =>
  one.text === other.text && (one.file ?? "") === (other.file ?? "") && (one.line ?? 0) === (other.line ?? 0);

// What the markers have said about one answer, taken together.
export function markOf(question, key) {
  const { marks, problem } = question.views[key];
  const done = problem ? undefined : marks.find(mark => mark.done);
  const comments = marks.flatMap(mark => mark.comments ?? []);
  return {
    items: done?.items ?? [],
    done: Boolean(done),
    comments: comments.filter((comment, at) => comments.findIndex(other => isSameComment(comment, other)) === at),
  };
}

export function scoreOf(question, items) {
  const points = items.map(text => itemWith(question, text)?.points ?? 0);
  const sum = points.reduce((total, each) => total + each, question.fromZero ? 0 : question.points);
  return Math.round(100 * Math.min(Math.max(sum, 0), question.points)) / 100;
}

// In a view with a problem, these marks still wait for a decision, so a comment must not replace them.
export const undecided = ({ marks, problem }) => problem ? marks.filter(mark => mark.done) : [];

// One step that can be undone. It may set an item's points, rename it, or change the answer's mark.
export function change(question, key, { item, rename, mark }) {
  if (store.failure) return;
  const { views, items, renamed } = question;
  const step = { name: question.name, key, views: { [key]: views[key] }, items, renamed, ids: [] };
  const record = entry => {
    const written = write({ criterion: question.name, ...entry });
    step.ids.push(written.id);
    return written;
  };
  if (item) {
    const old = itemWith(question, item.text);
    const made = { ...item, ids: [record({ kind: "item", ...item, replaces: old?.ids ?? [] }).id] };
    question.items = old ? items.map(each => each === old ? made : each) : [...items, made];
  }
  if (rename) {
    const outdated = renamed.filter(({ text }) => text === rename.text || text === rename.to);
    const { id } = record({ kind: "rename", ...rename, replaces: outdated.flatMap(each => each.ids) });
    question.renamed = [...renamed.filter(each => !outdated.includes(each)), { text: rename.text, now: rename.to, ids: [id] }];
    step.views = { ...views };
    applyRename(question, rename);
  }
  if (mark) {
    const view = views[key];
    const kept = "done" in mark ? [] : undecided(view);
    const parts = { ...markOf(question, key), ...mark };
    const isKept = comment => kept.some(each => each.comments?.some(other => isSameComment(comment, other)));
    const entry = record({
      kind: "mark", work: key, from_zero: question.fromZero, ...parts, comments: parts.comments.filter(each => !isKept(each)),
      replaces: view.marks.filter(each => !kept.includes(each)).map(each => each.id),
    });
    views[key] = "done" in mark ? { marks: [entry], problem: "", offers: [] } : { ...view, marks: [...kept, entry] };
  }
  store.history.push(step);
  send().then(() => rename && sync());  // Only the command knows which problems a new name settles.
}

function applyRename(question, { text, to }) {
  const now = words => words === text ? to : words;
  const withNewText = list => list.map(each => ({ ...each, text: now(each.text) })).filter(each => each.text);
  const follow = mark => mark.items?.includes(text)
    ? { ...mark, items: [...new Set(mark.items.map(now))].filter(Boolean), comments: withNewText(mark.comments ?? []) }
    : mark;
  question.items = withNewText(question.items);
  for (const [key, view] of Object.entries(question.views)) {
    question.views[key] = { ...view, marks: view.marks.map(follow), offers: view.offers.map(follow) };
  }
}

// Gives the step that was undone, so that the page can show its answer.
export function undo() {
  const step = store.failure ? undefined : store.history.pop();
  const question = step && questionNamed(step.name);
  if (!question) return undefined;
  write({ kind: "undo", replaces: step.ids });
  Object.assign(question.views, step.views);
  Object.assign(question, { items: step.items, renamed: step.renamed });
  send();
  return step;
}
