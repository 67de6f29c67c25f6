// Puts a control's marker among the records of a look.

// Words up to this long become a control's name. Longer ones stay text.
const MAX_NAME = 120;
// A listener on more runs of text than this is taken to be for something else.
const MAX_DELEGATED = 60;
// These hold other things, and keep their marker apart from them.
const HOLDERS = new Set(['pane', 'grid', 'dropzone']);

function roleAt(place, delegated) {
  const {el, up} = place, declared = declaredRole(el, up);
  place.cursor = up.cursor;
  const role = declared ?? guessedRole(place, delegated);
  place.guessed = !declared;
  place.inGrid = role === 'grid' || up.inGrid && role !== 'cell' && el.localName !== 'thead';
  place.inControl = !HOLDERS.has(role) && (up.inControl || !!declared || !!place.pointed || el.localName === 'label');
  place.inNative = up.inNative || !!declared && (el.localName === 'a' || el.localName === 'button');
  return role;
}

class Mark {
  constructor(look, place, role, at, name, value) {
    const {el, box, outer: {clip}} = place, subject = el.control ?? el;
    Object.assign(this, {place, role, at, name, id: idOf(el), runsBefore: look.runs.length, inView: overlaps(box, clip)});
    this.value = value || shownValue(subject);
    this.states = statesOf(subject, role);
    this.covered = this.inView && !this.states.includes('disabled') && !!pointOn(el, clip).cover;
    this.submits = submitsOf(el);
    if (/^(button|link|menuitem|option|tab|checkbox|radio)$/.test(role) && !el.hasAttribute('aria-haspopup')) remember(el, look.number);
    look.marks.push(this);
  }

  // borrow names an unnamed control by the nearest words.
  borrow(runs) {
    if (this.name || this.role === 'cell') return;
    const {el, box} = this.place, wordsFollow = /^(checkbox|radio|switch)$/.test(this.role);
    const [near] = [runs[this.runsBefore - 1], !HOLDERS.has(this.role) && runs[this.runsBefore]].map((run, follows) => {
      if (!run) return {distance: Infinity};
      const other = boxOfText(run.node), across = Math.max(0, other.left - box.right, box.left - other.right);
      const down = Math.max(0, other.top - box.bottom, box.top - other.bottom);
      return {run, distance: across / 4 + down * 3 + (!!follows === wordsFollow ? 0 : 40) + (run.taken ? 60 : 0)};
    }).sort((a, b) => a.distance - b.distance);
    const words = near.distance < 300 ? squash(near.run.node.data).replace(/\s*:$/, '') : '';
    const beside = words.length > 40 ? words.slice(0, 40).replace(/\s+\S*$/, '') + '…' : words;
    if (isField(el) && this.role !== 'button' || HOLDERS.has(this.role) || wordsFollow) this.name = beside || el.getAttribute('name') || hintOf(el);
    else this.name = squash(`${hintOf(el)} ${beside && 'by ' + beside}`);
  }

  toString() {
    const {role, name, value, submits, place: {el, rank}} = this, state = [...this.states, ...this.covered ? ['covered'] : []].join(', ');
    const facts = {control: this.id, role, name, value, state, submits, href: el.localName === 'a' ? addressOf(el) : ''};
    const record = Object.entries(facts).map(([key, fact]) => fact ? `\t@${key}\t${field(`${fact}`)}` : '').join('');
    return `${this.inView ? `^${this.covered ? AROUND + 1 : rank}\n` : ''}<span${record}\n>`;
  }
}

function wordsOfRuns(runs) {
  return squash(runs.map(({node, apart, place}) => (apart ? ' ' : '') + (place.struck ? `~~${node.data}~~` : node.data)).join(''));
}

function mark(look, place, role, from) {
  const {el, box} = place, {records} = look, runs = look.runs.slice(from.run), holds = look.marks.length > from.mark;
  const put = (at, name, value, where = place) => records[at] = new Mark(look, where, role, at, name, value);
  const putRun = (run, where) => {
    put(run.at, squash(run.node.data), '', where).run = run;
    run.taken = true;
  };
  if (!runs.length && (box.width < 2 || box.height < 2) && !holds || isField(el) && [...el.labels ?? []].some(standsIn)) return;
  const words = runs.length > MAX_DELEGATED ? null : wordsOfRuns(runs), isShort = words?.length <= MAX_NAME;
  if (HOLDERS.has(role) && !(role === 'dropzone' && isShort && !holds)) {
    if (role !== 'pane' || el.localName !== 'pre') put(from.record, givenName(el) || squash(el.caption?.textContent)).runsBefore = from.run;
    return;
  }
  if (role === 'link' && runs.length && !holds && el.localName === 'a' && addressOf(el) && isPlainLink(place)) {
    records[place.opening] += '\t@link\t' + idOf(el);
    for (const run of runs) run.taken = true;
    remember(el, look.number);
    look.marks.push({role, borrow() {}});
    return;
  }
  const own = runs.filter(run => !run.taken), isRow = /^(tr|tbody|thead|table)$/.test(el.localName);
  if (place.guessed && !place.pointed && role !== 'draggable') {
    if (role === 'hover' && (holds || !isShort || isRow) || box.width * box.height > innerWidth * innerHeight / 2 && !runs.length) return;
    if (holds && !/^(li|tr)$/.test(el.localName) || words === null) return;
    // One listener for several lines may tell them apart, so each is a control.
    if (!holds && el.localName !== 'tr' && new Set(runs.map(run => run.place.line)).size > 1) {
      if (box.width * box.height > innerWidth * innerHeight / 2) return;
      const lines = new Set();
      for (const run of runs) if (run.node.data.length <= MAX_NAME && lines.size < lines.add(run.place.line).size) putRun(run, run.place);
      return;
    }
  }
  const given = givenName(el);
  if (holds || !isShort || isRow) {
    if (own[0]?.node.data.length <= MAX_NAME) putRun(own[0]);
    else if (!isRow && (own.length || !place.guessed && role !== 'cell')) put(from.inside, given).runsBefore = from.run;
    return;
  }
  records.length = from.inside;
  for (const run of runs) run.taken = true;
  const isChoice = role === 'combobox' || role === 'slider' || role === 'textbox' || el.getAttribute('aria-haspopup') === 'listbox';
  const label = ariaName(el) || labelOf(el);
  if (isField(el)) put(from.inside, given);
  else if (isChoice && (given || role !== 'button')) put(from.inside, given, words).runsBefore = from.run;
  else if (label && words && !label.toLowerCase().includes(words.toLowerCase())) put(from.inside, /\p{L}/u.test(words) ? `${words} (${label})` : `${label} ${words}`);
  else put(from.inside, label || words || given || iconName(el));
}

function isPlainLink({el, box, outer: {clip}}) {
  if (el.hasAttribute('aria-expanded') || el.hasAttribute('aria-disabled') || el.getAttribute('href')[0] === '#' && el.closest('h1, h2, h3, h4, h5, h6, dt') && /\p{L}/u.test(el.textContent)) return false;
  return !overlaps(box, clip) || !pointOn(el, clip).cover;
}
