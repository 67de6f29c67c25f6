// The files of this folder are joined, in the order of script.go, into one function that runs in
// every frame before the page's own scripts. Go calls what they put in `calls`.

// A page may replace any of these.
const {Map, Set, WeakMap, WeakSet, WeakRef, Promise, Event, MutationObserver, Reflect, getComputedStyle, queueMicrotask,
  setTimeout, requestAnimationFrame} = window;
const now = performance.now.bind(performance);
const addListener = EventTarget.prototype.addEventListener;
const calls = {};

class Refusal {
  constructor(code, what, next) { this.refused = {code, message: what, try: next}; }
}

Object.defineProperty(window, KEY, {configurable: true, value: {
  document,
  element: id => elementOf(id),
  async call(name, ...args) {
    try {
      return {value: await calls[name](...args)};
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
  },
}});

// wrap puts around(original, self, args) in the place of a method, which still looks native.
function wrap(owner, name, around) {
  if (owner?.[name]) owner[name] = new Proxy(owner[name], {apply: around});
}

const squash = text => (text ?? '').replace(/\s+/g, ' ').trim();
const sleep = ms => new Promise(done => setTimeout(done, ms));
// A frame that is out of sight draws nothing.
const nextFrame = () => new Promise(done => { requestAnimationFrame(() => setTimeout(done)); setTimeout(done, 50); });

// Ids are this document's own. Go numbers them across frames.
const ids = new WeakMap(), elements = new Map();
const forgotten = new FinalizationRegistry(id => elements.delete(id));
let lastID = 0;

function idOf(el) {
  if (!ids.has(el)) {
    ids.set(el, ++lastID);
    elements.set(lastID, new WeakRef(el));
    forgotten.register(el, lastID);
  }
  return ids.get(el);
}

function elementOf(id) {
  const el = elements.get(id)?.deref();
  if (!el?.isConnected) throw new Refusal('stale_control', 'it is no longer in the page', 'use an id from the latest lines');
  return el;
}

// The composed tree, closed shadow roots included.
const shadows = new WeakMap();
const shadowOf = el => el.shadowRoot ?? shadows.get(el);
const parentOf = node => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;

wrap(Element.prototype, 'attachShadow', (attach, host, args) => {
  const root = Reflect.apply(attach, host, args);
  shadows.set(host, root);
  observe(root);
  return root;
});

function closest(node, test) {
  while (node && !test(node)) node = parentOf(node);
  return node;
}

const isWithin = (node, el) => !!closest(node, n => n === el);

function* allElements(root = document) {
  for (const el of root.querySelectorAll('*')) {
    yield el;
    if (shadowOf(el)) yield* allElements(shadowOf(el));
  }
}

// innermost follows pick, such as the focus or a hit test, down through shadow roots.
function innermost(pick) {
  let el = pick(document);
  for (let inner; el && shadowOf(el) && (inner = pick(shadowOf(el))) && inner !== el && inner.getRootNode() === shadowOf(el);) el = inner;
  return el;
}

const focused = () => innermost(root => root.activeElement);

// What each element listens for, as far as that makes it a control.
const CLICKS = 1, HOVERS = 2, DROPS = 4, PASTES = 8;
const EVENT_KINDS = new Map(Object.entries({
  click: CLICKS, dblclick: CLICKS, mousedown: CLICKS, mouseup: CLICKS, pointerdown: CLICKS, pointerup: CLICKS,
  mouseenter: HOVERS, mouseover: HOVERS, pointerenter: HOVERS, drop: DROPS, dragover: DROPS, paste: PASTES,
}));
const listeners = new WeakMap();

wrap(EventTarget.prototype, 'addEventListener', (add, target, args) => {
  const kind = EVENT_KINDS.get(args[0]);
  if (kind && target) listeners.set(target, listeners.get(target) | kind);
  return Reflect.apply(add, target, args);
});

// WebRTC sends UDP, which no proxy sees. Flags stop it only in a browser that we started.
delete window.RTCPeerConnection;
delete window.webkitRTCPeerConnection;
