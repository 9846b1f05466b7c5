// The first view: the corpus, its leaders and its topics.

const ownWords = ({ words, label }) => words.filter(([word, , own]) => own >= 0.25 && !label.includes(word)).map(([word]) => word);

function topicCard(topic, number) {
  const leaders = topic.users.ranking.slice(0, 3).map(([row]) => html("li.row", null, personLink(row)));
  return html("li.card", null,
    html("a.heading", { href: topicAddress(number) },
      html("div.row.small", null, html("span", null, `Topic ${number}`), html("span.number", null, percent(topic.size))),
      html("h3", null, topic.label),
      html("p.small.clip", null, ownWords(topic).join(", ")),
      sparkline(topic.curve)),
    html("ol.rows.ranked", { "aria-label": "Leaders" }, leaders));
}

const topicCards = () => html("ul.topics", null, data.topics.map(topicCard));

function topicsLede() {
  const curves = data.periods.length > 1 ? `its share of the corpus from ${data.periods[0]} to ${data.spans.at(-1)[1]} (each on its own scale)` : "its size";
  return `Largest first. Each shows ${curves} and its leaders.`;
}

function surpriseList(rows, kind) {
  if (!rows.length) return nothing("Nobody stands out.");
  return html("ul.rows.facts", { class: kind }, rows.map(person).map((one) =>
    html("li.row", { title: `${counted(one.links, "link")}, influence ${amount(one.score)}` },
      personLink(one.row),
      html("span.small.number", null, `#${whole(one.link_rank)} → `, html("strong.why", null, `#${whole(one.rank)}`)))));
}

function surprises() {
  const { shown, higher, lower } = data.surprises;
  if (shown.length < 2) return null;
  return [
    sectionHeading("What counting links misses", "A link that passes little on earns little credit, and co-authors share theirs. These people rank furthest from where their number of links would put them."),
    html("div.columns", null,
      card("Links against influence", "Off the diagonal, the two rankings disagree.", rankPlot(data.surprises)),
      card("More influential than their links suggest", "Rank by links → rank by influence", surpriseList(higher, "given")),
      card("Less influential than their links suggest", "Rank by links → rank by influence", surpriseList(lower, "taken"))),
  ];
}

function health() {
  const { activity, health: findings } = data.corpus;
  return [
    sectionHeading("The corpus", "What was read, and the gaps that limit what the model can see."),
    html("div.columns", null,
      card("Activity", `Number of ${data.unit} in each period`, timeChart([{ label: data.unit, values: activity }], { format: whole, width: 590, height: 230 })),
      card("Health", null, findings.length ? facts(findings.map(([label, count]) => [label, whole(count)])) : nothing("No gaps were found."))),
  ];
}

function overviewView() {
  const { counts, influenced } = data.corpus;
  const dates = data.periods.length > 1 && `${data.periods[0]} to ${data.spans.at(-1)[1]}`;
  return [
    masthead(
      pageHeading(joined(["Who influences whom", dates, data.pseudonymous && "Under pseudonyms"]), data.title),
      [...counts.map(([label, count]) => [whole(count), label]), [whole(data.topics.length), agreeing(data.topics.length, "topic")], [percent(influenced), "credited to a source"]]),
    board(null),
    sectionHeading("Topics", topicsLede()),
    topicCards(),
    surprises(),
    health(),
  ];
}
