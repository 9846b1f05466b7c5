// Small charts over the corpus's periods, and the plot of links against influence.

const narrowScreen = matchMedia("(max-width: 760px)");

/** One value for each period, from the periods that have one. */
function everyPeriod(periods, values) {
  const series = data.periods.map(() => 0);
  periods?.forEach((period, at) => (series[period] = values[at]));
  return series;
}

const trace = (values, x, y) => values.map((value, at) => `${at ? "L" : "M"}${x(at).toFixed(1)} ${y(value).toFixed(1)}`).join("");

function areaAndLine(values, x, y) {
  const line = trace(values, x, y);
  return [svg("path.area", { d: `${line}V${y(0)}H${x(0)}Z` }), svg("path.line", { d: line })];
}

function sparkline(values) {
  if (values.length < 2) return null;
  const most = largest(values);
  const drawing = areaAndLine(values, (at) => (100 * at) / (values.length - 1), (value) => 40 - (38 * value) / most);
  return svg("svg.spark", { viewBox: "0 0 100 40", preserveAspectRatio: "none", "aria-hidden": "true" }, drawing);
}

/** Round values from 0 to at least `most`. */
function ticksUpTo(most) {
  const power = 10 ** Math.floor(Math.log10(most / 4));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power * 5 >= most);
  return Array.from({ length: Math.ceil(most / step - 1e-9) + 1 }, (_, at) => at * step);
}

/** `series` holds one or two of { label, values }. The first is filled and the second dashed. */
function timeChart(series, { format = amount, width = 380, height = 190 } = {}) {
  const count = data.periods.length;
  if (count < 2) return nothing("The data has too few dates to show change over time.");
  if (narrowScreen.matches) [width, height] = [340, 180];
  const ticks = ticksUpTo(largest(series.flatMap((line) => line.values)));
  const left = 14 + 6.5 * largest(ticks.map((tick) => format(tick).length));
  const step = (width - left - 4) / (count - 1);
  const x = (period) => left + step * period;
  const y = (value) => 8 + (height - 32) * (1 - value / ticks.at(-1));
  const labels = data.periods.map((label) => label.replace(/^(\d+ \w+) \d{4}$/, "$1")); // days need no year
  const every = Math.ceil((7 * labels[0].length + 26) / step);
  const fits = (label, period) => period % every === 0 && x(period) + 3.3 * label.length < width + 10;
  const reading = (period) => series.map((line) => `${line.label}: ${format(line.values[period])}`).join("\n");
  return svg("svg.chart", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${series[0].label} over time` },
    ticks.map((tick) => [
      svg("line.grid", { x1: left, x2: x(count - 1), y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, tick ? format(tick).replace(/\.0+\b|(?<=\.\d+)0\b/, "") : "0"),
    ]),
    areaAndLine(series[0].values, x, y),
    series[1] && svg("path.line.second", { d: trace(series[1].values, x, y) }),
    data.periods.map((label, period) => [
      fits(labels[period], period) && svg("text", { x: x(period), y: height - 6, "text-anchor": "middle" }, labels[period]),
      svg("rect.hover", { x: x(period) - step / 2, y: 8, width: step, height: height - 32 }, svg("title", null, `${label}\n${reading(period)}`)),
    ]));
}

/** Each person's rank by links against their rank by influence, best at the top right. */
function rankPlot({ shown, higher, lower }) {
  const size = 340;
  const worst = Math.max(largest(shown.map(person).flatMap((one) => [one.rank, one.link_rank])), 2);
  const along = (rank) => (size - 56) * (1 - Math.log(rank) / Math.log(worst));
  const x = (rank) => 46 + along(rank);
  const y = (rank) => size - 44 - along(rank);
  const dot = (kind, radius) => (row) => {
    const { name, rank, link_rank: linkRank } = person(row);
    const title = svg("title", null, `${name}\n#${whole(linkRank)} by links, #${whole(rank)} by influence`);
    return svg("a", { href: personAddress(row), tabindex: -1 }, svg("circle.dot", { class: kind, cx: x(linkRank), cy: y(rank), r: radius }, title));
  };
  const label = (text, attributes) => svg("text", { "text-anchor": "middle", ...attributes }, text);
  return svg("svg.chart", { viewBox: `0 0 ${size} ${size}`, role: "img", "aria-label": "Rank by links against rank by influence" },
    [1, 10, 100, 1e3, 1e4, 1e5].filter((rank) => rank <= worst).map((rank) => [
      svg("path.grid", { d: `M${x(rank)} ${y(1)}V${y(worst)}M${x(worst)} ${y(rank)}H${x(1)}` }),
      label(whole(rank), { x: x(rank), y: size - 26 }),
      label(whole(rank), { x: 40, y: y(rank) + 4, "text-anchor": "end" }),
    ]),
    svg("path.diagonal", { d: `M${x(worst)} ${y(worst)}L${x(1)} ${y(1)}` }),
    shown.map(dot("", 2.6)), higher.map(dot("higher", 4.5)), lower.map(dot("lower", 4.5)),
    label("Rank by links", { x: 46 + along(1) / 2, y: size - 4 }),
    label("Rank by influence", { transform: `translate(4 ${size / 2 - 16}) rotate(-90)` }));
}

/** The quantity that the sampler traced, sweep by sweep. */
function traceChart(name, sweeps, values) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const x = (at) => 50 + (252 * (sweeps[at] - sweeps[0])) / (sweeps.at(-1) - sweeps[0]);
  const y = (value) => 100 - (90 * (value - least)) / (most - least || 1);
  const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, notation: "compact" });
  return svg("svg.chart", { viewBox: "0 0 310 124", role: "img", "aria-label": `${name} by sweep` },
    [least, most].map((value) => [
      svg("line.grid", { x1: 50, x2: 302, y1: y(value), y2: y(value) }),
      svg("text", { x: 42, y: y(value) + 4, "text-anchor": "end" }, digits.format(value)),
    ]),
    svg("path.line", { d: trace(values, x, y) }),
    svg("text", { x: 50, y: 120 }, `sweep ${whole(sweeps[0])}`),
    svg("text", { x: 302, y: 120, "text-anchor": "end" }, whole(sweeps.at(-1))));
}
