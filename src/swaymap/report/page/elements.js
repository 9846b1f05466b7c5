// Building the page. Text from the data only ever becomes text nodes and attribute values, never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === null || value === undefined || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.entries(value).forEach(([key, setting]) => element.style.setProperty(key, setting));
    else element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

const present = (parts) => parts.flat(Infinity).filter((part) => part !== null && part !== undefined && part !== false);

/** `html("p.small", { title: "..." }, "text", child)` makes an element; `svg` does the same in a drawing. */
const maker = (namespace) => (selector, attributes, ...children) => {
  const [tag, ...classes] = selector.split(".");
  const element = fill(document.createElementNS(namespace, tag), attributes, children);
  element.classList.add(...classes);
  return element;
};
const html = maker("http://www.w3.org/1999/xhtml");
const svg = maker("http://www.w3.org/2000/svg");

const sum = (values) => values.reduce((total, value) => total + value, 0);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), 0) || 1;

const wholeNumbers = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const twoDigits = new Intl.NumberFormat("en", { minimumSignificantDigits: 2, maximumSignificantDigits: 2 });
const whole = (value) => wholeNumbers.format(value);
const amount = (value) => (value >= 100 ? whole(value) : value >= 1 ? value.toFixed(1) : value === 0 ? "0" : twoDigits.format(value));
const percent = (share) => (share > 0 && share < 0.001 ? "<0.1%" : `${share >= 0.1 ? whole(100 * share) : (100 * share).toFixed(1)}%`);
const agreeing = (count, one, many = `${one}s`) => (count === 1 ? one : many);
const counted = (count, one, many) => `${whole(count)} ${agreeing(count, one, many)}`;
const interval = (entry) => `${amount(entry.low)}–${amount(entry.high)}`;
const joined = (parts, separator = " · ") => present(parts).filter(Boolean).flatMap((part, at) => (at ? [separator, part] : [part]));

const note = (...text) => html("p.small", null, text);
const nothing = (text) => html("p.empty", null, text);
const card = (title, caption, ...body) =>
  html("section.card", null, html("div", null, html("h3", null, title), caption && note(caption)), body);

function pageHeading(eyebrow, title, ...lede) {
  const heading = html("h1", { class: title.length > 48 && "long" }, title);
  return html("header.heading", null, html("p.eyebrow", null, eyebrow), heading, lede.some(Boolean) && html("p.lede", null, lede));
}

/** A heading with its figures beside it, where there is room. */
const masthead = (heading, figures) => html("div.masthead", null, heading, stats(figures));

const sectionHeading = (title, lede) => html("section.heading", null, html("h2", null, title), html("p.lede", null, lede));

const stats = (entries) =>
  html("dl.stats", null, entries.filter(Boolean).map(([value, label]) =>
    html("div", null, html("dt.small", null, label), html("dd.number", null, value))));

const facts = (entries) =>
  html("ul.rows.facts", null, entries.map(([label, value]) => html("li.row", null, html("span", null, label), html("span", null, value))));

/** A bar up to `value`, or, given an interval, a dot on a line. All are scaled so that `most` fills the row. */
function meter(value, most, { low, high, kind } = {}) {
  const length = (part) => `${(100 * part) / most}%`;
  const bar = html("i", { style: { width: length(value) } });
  if (low === undefined) return html("div.meter", { class: kind }, bar);
  const range = html("b", { style: { left: length(low), width: length(high - low) } });
  return html("div.meter.uncertain", null, bar, range, html("u", { style: { left: length(value) } }));
}

const legend = (entries) =>
  html("div.legend", null, entries.map(([colour, label]) => html("span", null, html("i", { style: { background: colour } }), label)));

/** Links that each set one parameter of the address. The first choice is the default. */
function choices(name, options, className = "") {
  const chosen = options.find(([value]) => value === route.parameters.get(name)) ?? options[0];
  return options.map((option) => {
    const [value, label] = option;
    const href = changed({ [name]: option === options[0] ? null : value });
    return html("a", { href, class: className, "aria-current": option === chosen && "true", "data-control": `${name}-${value}` }, label);
  });
}
