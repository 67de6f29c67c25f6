// Finds where input for an element must go, and checks that it arrives there.

const PRESSES = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click'];
// The element that the next press is meant for, and what became of it.
let aimed = null;

// The page may move between the hit test and the press, or a control shrink from under the pointer.
// What strays is swallowed, and tried again.
function onPress(event) {
  if (!aimed || !event.isTrusted) return;
  const {el} = aimed;
  const {clientX: x, clientY: y} = event;
  const shrank = event.type === 'click' && !step?.effect && event.target !== el && event.target.contains(el) && !el.matches('option') &&
    !reaches(hitAt(x, y), el);
  aimed.strayed ||= shrank || !aimed.pressed && !reaches(hitAt(x, y), el);
  aimed.pressed = true;
  if (aimed.strayed) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}
const guardPresses = () => PRESSES.forEach(type => addListener.call(window, type, onPress, true));
guardPresses();

// describe names what covers el, by the words of the layer that it is part of.
function describe(cover, el) {
  let layer = cover;
  while (layer && parentOf(layer) && !isWithin(el, parentOf(layer))) layer = parentOf(layer);
  if (!layer || isWithin(el, layer)) layer = document.querySelector('dialog:modal');
  if (!layer) return 'something that takes no input';
  const dialog = [...document.querySelectorAll('dialog[open], [role=dialog], [role=alertdialog]')].find(isShown);
  const words = squash(layer.innerText) || givenName(layer) || squash(shadowOf(layer)?.lastElementChild?.innerText) || squash(dialog?.innerText);
  return words ? `"${shortened(words, 100)}"` : `a blank ${layer.localName} (${hintOf(layer) || 'no name'})`;
}

function usable(id, evenDisabled) {
  const el = elementOf(id);
  if (!isShown(el) && getComputedStyle(el).display !== 'contents') {
    throw new Refusal('stale_control', 'it is hidden now', 'open what held it, or use an id from the latest lines');
  }
  if (!evenDisabled && isDisabled(el)) throw new Refusal('disabled_control', 'it is disabled', 'do first what the page asks for, or wait');
  return el;
}

const covered = by => new Refusal('covered_control', `it is covered by ${by}`, 'close or answer that first');

calls.aim = async (id, pressing) => {
  const el = usable(id, !pressing);
  let point = pointOn(el, viewport(), true), scrolled = false;
  for (const block of ['center', 'end', 'start']) {
    if (point.x !== undefined) break;
    const before = el.getBoundingClientRect();
    el.scrollIntoView({block, inline: 'center', behavior: 'instant'});
    const after = el.getBoundingClientRect();
    if (before.top !== after.top || before.left !== after.left) {
      scrolled = true;
      await nextFrame();
    }
    point = pointOn(usable(id, !pressing), viewport(), true);
  }
  if (point.x === undefined && getComputedStyle(el).pointerEvents === 'none' && isWithin(el, point.cover) && !el.closest('[inert]') && !document.querySelector('dialog:modal')) {
    throw new Refusal('disabled_control', 'it takes no clicks', 'do first what the page asks for, or wait');
  }
  if (point.x === undefined) throw point.cover ? covered(describe(point.cover, el)) : new Refusal('covered_control', 'it cannot be scrolled into view', 'open what holds it');
  return {...point, scrolled};
};

// expect is called just before a press on an element, and landed just after.
calls.expect = id => {
  const el = elementOf(id);
  guardPresses(); // document.open() removes listeners
  aimed = {el};
  // Scrolling to it was no effect of the click.
  if (step) Object.assign(step, {effect: false, target: el, around: surroundings(el)});
};

calls.landed = () => {
  const {pressed, strayed} = aimed ?? {pressed: true};
  aimed = null;
  return !!pressed && !strayed;
};

// cornerOf gives where a frame's document starts, and how much it is scaled.
function cornerOf(frame) {
  const box = frame.getBoundingClientRect(), style = getComputedStyle(frame), scale = box.width / frame.offsetWidth || 1;
  return {
    x: box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale, y: box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale, scale,
  };
}

// through turns a point in a frame into one in this document.
calls.through = async (id, inner) => {
  const frame = usable(id, true);
  const translate = () => {
    const {x, y, scale} = cornerOf(frame);
    return {x: x + inner.x * scale, y: y + inner.y * scale, scrolled: inner.scrolled};
  };
  let point = translate();
  if (hitAt(point.x, point.y) !== frame) {
    frame.scrollIntoView({block: 'center', inline: 'center', behavior: 'instant'});
    if (hitAt(translate().x, translate().y) !== frame) scrollBy({top: translate().y - innerHeight / 2, behavior: 'instant'});
    inner.scrolled = true;
  }
  if (inner.scrolled) await nextFrame().then(nextFrame); // input is routed by what was last drawn
  point = translate();
  if (hitAt(point.x, point.y) !== frame) throw covered(describe(hitAt(point.x, point.y), frame));
  return point;
};

const folded = text => squash(text).toLowerCase();

// bestMatches returns the items whose words are exactly these, or else start with them, or else hold them.
function bestMatches(items, wordsOf, words) {
  const wanted = folded(words), texts = items.map(item => squash(wordsOf(item)));
  for (const test of [t => t === squash(words), t => folded(t) === wanted, t => folded(t).startsWith(wanted), t => folded(t).includes(wanted)]) {
    const found = items.filter((_, i) => test(texts[i]));
    if (found.length) return found;
  }
  return [];
}

// saying returns the innermost of these elements that show some words.
function saying(candidates, words) {
  const wanted = folded(words), wordsOf = el => el.localName === 'input' ? givenName(el) : el.textContent.length < 2000 && el.textContent || ariaName(el);
  const found = bestMatches(candidates.filter(el => folded(wordsOf(el)).includes(wanted) && el.checkVisibility({opacityProperty: true}) && isShown(el)), wordsOf, words);
  return found.filter(el => !found.some(other => other !== el && isWithin(other, el)));
}

calls.named = words => {
  const found = saying([...allElements()], words), controls = found.filter(el => closest(el, n => ids.has(n) && !scrolls(n)));
  return (controls.length ? controls : found).map(idOf);
};
