// What a visitor can see. A place is an element with what it takes from those around it.

const viewport = () => ({left: 0, top: 0, right: innerWidth, bottom: innerHeight});
const overlaps = (a, b) => a.left < b.right && a.right > b.left && a.top < b.bottom && a.bottom > b.top;
const within = (a, b) => ({
  left: Math.max(a.left, b.left), top: Math.max(a.top, b.top), right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom),
});
const isShown = el => el.isConnected && el.checkVisibility({visibilityProperty: true}) && el.getClientRects().length > 0;

function boxOfText(node) {
  const range = document.createRange();
  range.selectNodeContents(node);
  return range.getBoundingClientRect();
}

// An area is what clips an element: the part of it in view, and the corner past which no scrolling leads.
const pageArea = clip => ({clip, width: innerWidth, height: innerHeight, left: document.dir === 'rtl' ? -Infinity : -scrollX, top: -scrollY});

function placeOf(el, style, up) {
  // Each read of the DOM is slow, so none is made twice.
  const {left, top, width, height} = el.getBoundingClientRect(), {display, position} = style;
  const box = {left, top, width, height, right: left + width, bottom: top + height};
  let {area} = up;
  if (position === 'fixed') area = el.offsetParent ? area : {...up.page, top: 0, fixed: true};
  if (position === 'absolute') {
    let holder = up;
    for (const parent = el.offsetParent; holder.up && holder.el !== parent;) holder = holder.up;
    area = holder.area;
  }
  const place = {el, style, box, display, up, area, outer: area, page: up.page, rank: up.rank, line: display === 'inline' ? up.line : el};
  const cut = position === 'absolute' && /^rect\((0|1)px,? (0|1)px/.test(style.clip) || display !== 'inline' && /^(inset\((50|100)%|circle\(0)/.test(style.clipPath);
  const clips = display !== 'inline' && display !== 'contents' && style.overflowX + style.overflowY !== 'visiblevisible' && el !== document.documentElement &&
    (el !== document.body || up.style.overflow !== 'visible');
  if (clips || cut) {
    const reversed = style.flexDirection.endsWith('reverse') || style.direction === 'rtl';
    place.area = {
      width: area.width, height: area.height, clip: within(area.clip, box),
      left: reversed ? -Infinity : box.left - el.scrollLeft, top: reversed ? -Infinity : box.top - el.scrollTop,
      shut: area.shut || cut || box.width <= 1 && style.overflowX !== 'visible' || box.height <= 1 && style.overflowY !== 'visible' || isOffstage(box, area),
    };
    place.scrolls = scrolls(el, style);
  }
  return place;
}

function scrolls(el, style = getComputedStyle(el)) {
  return /auto|scroll/.test(style.overflowY) && el.scrollHeight > el.clientHeight + 4 || /auto|scroll/.test(style.overflowX) && el.scrollWidth > el.clientWidth + 4;
}

function isOffstage(box, area) {
  const FAR = 5000;
  if (area.fixed && (box.left >= area.width || box.top >= area.height)) return true;
  return box.right <= area.left && box.left < area.left || box.bottom <= area.top && box.top < area.top || box.left > FAR && area.clip.right >= area.width;
}

const isSeen = place => place.seen ??= !place.outer.shut && place.style.visibility === 'visible' && !isOffstage(place.box, place.outer);

// What is transparent below the fold, and has a transition, fades in as it is scrolled to.
function isTransparent({style, box}) {
  return style.opacity < 0.02 && (box.top < innerHeight || style.transitionDuration === '0s' && style.animationName === 'none');
}

function isLegible(place, node) {
  const {style, box} = place;
  if (place.legible !== undefined) return place.legible;
  const size = box.width < 2 || box.height < 2 || place.line === place.el && parseFloat(style.textIndent) < -99 ? boxOfText(node) : box;
  const readable = isSeen(place) && !place.area.shut && size.width >= 2 && size.height >= 2 && !isOffstage(size, place.area);
  return place.legible = readable && parseFloat(style.fontSize) >= 3 && (place.el instanceof SVGElement || !blendsIn(place));
}

const channels = new Map();

function channelsOf(color) {
  if (!channels.has(color)) {
    const [red, green, blue, alpha = 1] = color.match(/[\d.]+/g)?.map(Number) ?? [];
    channels.set(color, {rgb: color.startsWith('rgb') ? [red, green, blue] : null, alpha});
  }
  return channels.get(color);
}

const isAlike = (a, b) => !!a.rgb && !!b.rgb && a.rgb.every((value, i) => Math.abs(value - b.rgb[i]) < 8);

function paperOf(place) {
  if (!place.style) return channelsOf(getComputedStyle(document.documentElement).colorScheme.includes('dark') || window !== top ? 'unknown' : 'rgb(255, 255, 255)');
  if (!place.paper) {
    const own = channelsOf(place.style.backgroundColor);
    place.paper = own.alpha > 0.1 ? own : paperOf(place.up);
  }
  return place.paper;
}

// blendsIn reports whether text has the colour of what is behind it. A picture, or any box that
// overlaps it, may be what is behind it.
function blendsIn(place) {
  const {style} = place, ink = channelsOf(style.color), paper = paperOf(place);
  if (ink.alpha > 0.05 && !(isAlike(ink, paper) && paper.alpha > 0.9)) return false;
  if (style.textShadow !== 'none' || parseFloat(style.webkitTextStrokeWidth) || style.webkitTextFillColor !== style.color) return false;
  for (let p = place; p.style; p = p.up) {
    if (p.style.backgroundClip === 'text') return false;
    if (ink.alpha > 0.05 && ['::before', '::after'].some(part => getComputedStyle(p.el, part).position === 'absolute')) return false;
  }
  if (ink.alpha <= 0.05) return true;
  place.page.painted ??= [...allElements()].map(el => ({el, style: getComputedStyle(el)}))
    .filter(({el, style}) => el.matches('img, video, canvas, svg') || style.backgroundImage !== 'none' || channelsOf(style.backgroundColor).alpha > 0.1)
    .map(paint => ({...paint, box: paint.el.getBoundingClientRect()}));
  return !place.page.painted.some(({el, style, box}) => overlaps(box, place.box) &&
    (style.backgroundImage !== 'none' || !isWithin(place.el, el) && !isAlike(ink, channelsOf(style.backgroundColor))));
}

const hitAt = (x, y) => innermost(root => root.elementFromPoint(x, y));

// What is about to be dragged covers nothing.
let carried = null;
calls.carry = id => { carried = elements.get(id)?.deref(); };

// reaches reports whether a click on hit is a click on el.
function reaches(hit, el) {
  if (!hit) return false;
  if (isWithin(hit, el) || carried && isWithin(hit, carried) || hit.closest('label')?.control === el || el.control === hit) return true;
  // Slotted content, which a closed root does not own up to.
  if (el.querySelector('slot') && isWithin(hit, el.getRootNode().host)) return true;
  // A field's own decoration, such as a drawn placeholder or tick.
  const parent = el.parentElement;
  return el.matches('input, select, textarea') && parent?.contains(hit) && !ids.has(hit) && parent.offsetHeight < el.offsetHeight + 30 &&
    hit.getBoundingClientRect().height < el.offsetHeight + 30;
}

const SPOTS = [[.5, .5], [.25, .5], [.75, .5], [.5, .15], [.5, .85], [.05, .15], [.95, .15], [.05, .85], [.95, .85]];

// pointOn finds where a click would land on el, and with own set, on no control inside it if
// that can be. Failing that it gives what covers el, if any of el is in view.
function pointOn(el, clip, own) {
  let cover, shared;
  const boxes = el.getClientRects().length ? [...el.getClientRects()] : [boxOfText(el)];
  for (const box of boxes.filter(box => box.width && box.height && overlaps(box, clip)).slice(0, 3)) {
    const {left, top, right, bottom} = within(box, clip);
    for (const [across, down] of SPOTS) {
      const x = left + (right - left) * across, y = top + (bottom - top) * down, hit = hitAt(x, y);
      if (!reaches(hit, el)) cover ??= hit;
      else if (!own || !isWithin(hit, el) || closest(hit, n => n === el || ids.has(n)) === el) return {x, y};
      else shared ??= {x, y};
    }
  }
  return shared ?? {cover};
}
