// One person: their interests, who shaped them and whom they shaped.

const NO_OUTPUT = "The data holds nothing that this person wrote or did.";

function pairAmount(pair, topic) {
  return topic === null ? pair.amount : (pair.topic_amounts[pair.topics.indexOf(topic)] ?? 0);
}

/** The strongest pairs in which `one` has the role `own`, naming the person in the role `other`. */
function pairList(one, own, other, topic) {
  const found = pairs.where(own, one.row).map((pair) => ({ ...pair, amount: pairAmount(pair, topic) })).filter((pair) => pair.amount > 0);
  const shown = found.sort((a, b) => b.amount - a.amount).slice(0, topic === null ? one.pairs || undefined : data.limits.topic_pairs);
  if (!shown.length) return nothing(own === "influenced" && !one.output ? NO_OUTPUT : "Nobody in this report.");
  return html("ol.rows", { class: own === "influenced" && "taken" }, shown.map((pair) =>
    html("li.row", null,
      html("span.clip", null, personLink(pair[other]), topic === null && pair.topics.length > 0 && html("span.small", null, ` · ${data.topics[pair.topics[0]].label}`)),
      html("a.why.number", { href: evidenceAddress(pair.influencer, pair.influenced, topic), "aria-label": `Evidence: ${person(pair[other]).name}, ${amount(pair.amount)}` },
        `${amount(pair.amount)} · evidence →`),
      topic === null ? meter(pair.amount, largest(shown.map((each) => each.high)), pair) : meter(pair.amount, shown[0].amount))));
}

function originBar(one) {
  if (!one.output) return nothing(NO_OUTPUT);
  const parts = [
    ["var(--hue-other)", Math.max(0, 1 - one.taken - one.repeated), "original"],
    ["var(--taken-wash)", one.repeated, "from their own work"],
    ["var(--taken)", one.taken, "from other people"],
  ].filter(([, share]) => share >= 0.001);
  return [
    html("div.parts", null, parts.map(([colour, share]) => html("i", { style: { background: colour, flex: `${share} 0 0` } }))),
    legend(parts.map(([colour, share, label]) => [colour, `${percent(share)} ${label}`])),
  ];
}

function interestList(one) {
  if (!one.topics.length) return nothing("No topic is known for this person.");
  const most = largest([...one.interests, ...one.influences]);
  return [
    html("ul.rows", null, one.topics.map((topic, at) =>
      html("li.row", null, topicLink(topic),
        html("span.small.number", null, one.output > 0 && `${percent(one.interests[at])} · `, html("span.why", null, percent(one.influences[at]))),
        one.output > 0 && meter(one.interests[at], most, { kind: "plain" }), meter(one.influences[at], most)))),
    legend([["var(--hue-other)", "share of their output"], ["var(--given)", "share of their direct influence"]].slice(one.output > 0 ? 0 : 1)),
  ];
}

function personCurve(one) {
  const series = [
    { label: "Influence on others", values: everyPeriod(one.periods, one.given) },
    { label: "Own output", values: everyPeriod(one.periods, one.made) },
  ];
  return [
    timeChart(series, { width: 590, height: 210 }),
    data.periods.length > 1 && legend([["var(--given)", "direct influence on others"], ["var(--soft)", "own output (dashed)"]]),
  ];
}

function personView() {
  const one = people.find("id", route.parameters.get("id"));
  if (!one) return null;
  const topic = one.main_topics.includes(numberIn("topic")) ? numberIn("topic") : null;
  const topics = [["all", "All topics"], ...one.main_topics.map((number) => [String(number), data.topics[number].label])];
  return [
    masthead(pageHeading("Person", one.name, one.about), [
      one.score > 0 && [`#${whole(one.rank)}`, `of ${whole(data.corpus.people)} by influence`],
      [amount(one.score), one.score > 0 ? `influence (${interval(one)})` : "influence"],
      [whole(one.links), one.links > 0 ? `${agreeing(one.links, "link")} to them (#${whole(one.link_rank)})` : "links to them"],
      [whole(one.outputs), agreeing(Math.round(one.outputs), data.unit.slice(0, -1))],
    ]),
    html("div.chips", { role: "group", "aria-label": "Topic" }, choices("topic", topics, "chip clip")),
    html("div.columns", null,
      card("Shaped by", `How much they took from each, in ${data.unit}’ worth`, pairList(one, "influenced", "influencer", topic)),
      card("Shaped", `How much each took from them, in ${data.unit}’ worth`, pairList(one, "influencer", "influenced", topic))),
    html("div.columns", null,
      card("Interests and influence", "What they work on, and what others take from them", interestList(one)),
      html("div.stack", null,
        card("Own against influenced", "Where their output came from", originBar(one)),
        card("Over time", `In ${data.unit}’ worth for each period`, personCurve(one)))),
  ];
}
