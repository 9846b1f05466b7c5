// A map beside a ranking, with the switches that both obey. The overview and every topic have one.

const ARROWS_IN_A_PERIOD = 32;

function chosenSpans() {
  const end = data.spans.length - 1;
  const [first, last] = [numberIn("since") ?? 0, numberIn("until") ?? end].map((span) => Math.min(span, end)).sort((a, b) => a - b);
  return { first, last, narrowed: end > 0 && (first > 0 || last < end) };
}

function periodControl({ first, last }) {
  if (data.spans.length < 2) return null;
  const select = (name, label, chosen, side, keepOrder) =>
    html("select", { "aria-label": label, "data-control": name, onchange: (event) => (location.hash = changed(keepOrder(Number(event.target.value)))) },
      data.spans.map((span, at) => html("option", { value: at, selected: at === chosen && "" }, span[side])));
  return html("div.period.small", null,
    select("since", "From", first, 0, (since) => ({ since, until: Math.max(since, last) })), "to",
    select("until", "To", last, 1, (until) => ({ since: Math.min(first, until), until })));
}

const within = (entry, { first, last }) => sum(entry.spans.slice(first, last + 1));

function chosenArrows(arrows, spans) {
  if (!spans.narrowed) return arrows.filter((arrow) => arrow.main);
  const inPeriod = arrows.map((arrow) => ({ ...arrow, amount: within(arrow, spans) })).filter((arrow) => arrow.amount > 0);
  return inPeriod.sort((a, b) => b.amount - a.amount).slice(0, ARROWS_IN_A_PERIOD);
}

/** `entries` are [row, score, low, high]. */
function rankingList(entries, kind) {
  if (!entries.length) return nothing("No influence was found here.");
  const most = largest(entries.map((entry) => entry[3]));
  return html("ol.rows.ranked", null, entries.map(([row, score, low, high]) =>
    html("li.row", { title: `${kind.name(row)}\n${amount(score)} (${interval({ low, high })})` },
      html("a", { href: kind.address(row), class: kind === KINDS.users ? "clip" : "two-lines" }, kind.name(row)),
      html("span.number.small", null, amount(score)),
      meter(score, most, { low, high }))));
}

/** Colours for the commonest main topics among `nodes`, and their legend. */
function topicColours(nodes) {
  const groups = [...Map.groupBy(nodes.filter((node) => node.topic !== null), (node) => node.topic)].sort((a, b) => b[1].length - a[1].length);
  const coloured = groups.slice(0, 6).map(([topic]) => topic);
  const colour = ({ topic }) => `var(--hue-${coloured.includes(topic) ? coloured.indexOf(topic) : "other"})`;
  const entries = coloured.map((topic) => [colour({ topic }), topicLink(topic)]);
  return { colour, key: legend(groups.length > 6 ? [...entries, [colour({}), "other topics"]] : entries) };
}

function boardMap(map, of, topic, spans) {
  const indirect = route.parameters.get("influence") === "indirect";
  const arrows = chosenArrows(indirect ? map.indirect : map.direct, spans);
  const kind = KINDS[of];
  const { colour, key } = topic === null
    ? topicColours(map.nodes.filter((node) => (narrowScreen.matches ? node.narrow : node.wide)))
    : { colour: (node) => timeColour(node.time), key: timeLegend(of === "users" ? "Colour: when their influence was felt, on average" : "Colour and order: date", map.times) };
  const arrowAddress = ({ from, to }) => (indirect ? address("paths", { of, topic, from, to }) : kind.evidence(from, to, topic));
  const share = (node) => within(node, spans) / (sum(node.spans) || 1);
  const meaning = indirect ? "was reached through a go-between" : "drew on it";
  return [
    influenceMap(map, arrows, { kind, arrowAddress, colour, indirect, weight: spans.narrowed ? share : undefined }),
    key,
    note(arrows.length ? `An arrow runs from a source to ${of === "users" ? "someone who" : "a document that"} ${meaning}; choose one to see the evidence. Larger circles have more influence.` : "There are no arrows for this choice."),
  ];
}

/** `topic` is a number, or null for all topics together. */
function board(topic) {
  const of = route.parameters.get("of") === "documents" ? "documents" : "users";
  const { ranking, rankings, map, cut } = (topic === null ? data.overall : data.topics[topic])[of];
  const spans = chosenSpans();
  const controls = html("div.controls", null,
    html("div.switch", { role: "group", "aria-label": "Show" }, choices("of", [["users", "People"], ["documents", "Documents"]])),
    html("div.switch", { role: "group", "aria-label": "Influence" }, choices("influence", [["direct", "Direct"], ["indirect", "Indirect"]])),
    periodControl(spans));
  const period = spans.narrowed && !cut && [...new Set([data.spans[spans.first][0], data.spans[spans.last][1]])].join(" to ");
  const caption = `${period ? `Direct influence, ${period}` : "Direct and indirect influence"}, in ${data.unit}’ worth. Lines are 90% intervals.`;
  const leaders = card(of === "users" ? "Most influential people" : "Most influential documents", caption,
    rankingList(period ? rankings[`${spans.first}-${spans.last}`] : ranking, KINDS[of]));
  if (map.nodes.length) return html("div.split", null, html("section.card", { "aria-label": "Map" }, controls, boardMap(map, of, topic, spans)), leaders);
  const why = cut
    ? "To keep the file small, this topic has no map or periods. “swaymap figure” draws its map."
    : `There is no map, as the model found no influence from one ${of === "users" ? "person" : "document"} to another here.`;
  return html("div.stack.unmapped", null, html("section.card", null, controls, note(why)), leaders);
}
