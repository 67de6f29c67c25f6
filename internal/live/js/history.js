// Remembers what each button and link said at each look, since frameworks put a node to a new use:
// the id of "Delete draft" must not reach "Delete payroll".

const MAX_HISTORY = 8;
const histories = new WeakMap();

const wordsIn = el => squash(el.getAttribute('aria-label') ?? el.textContent.slice(0, 400));

function remember(el, look) {
  const words = wordsIn(el), history = histories.get(el);
  if (!history) histories.set(el, [{look, words}]);
  else if (history.at(-1).words !== words && history.push({look, words}) > MAX_HISTORY) history.splice(1, 1);
}

calls.wordsSince = (id, look) => {
  const el = elementOf(id), history = histories.get(el);
  return history ? {words: wordsIn(el), seen: (history.findLast(entry => entry.look <= look) ?? history[0]).words} : {};
};
