// The list of topics, and one topic.

const topicsView = () => [pageHeading(data.title, "Topics", topicsLede()), topicCards()];

const WORDS_LISTED = 15;

/** `words` are [word, its share of the topic, the topic's share of its uses]. */
function wordBars(words) {
  if (!words.length) return nothing("There are no words to show.");
  const weight = ([, share, own]) => (route.parameters.get("words") === "common" ? share : share * own ** 2);
  const shown = words.toSorted((a, b) => weight(b) - weight(a)).slice(0, WORDS_LISTED).sort((a, b) => b[1] - a[1]);
  const most = largest(shown.map(([, share]) => share));
  const bar = ([word, share, own]) =>
    html("li.row", { title: `${word}: ${percent(share)} of the topic, which has ${percent(own)} of its uses` },
      html("span.clip", null, word), meter(share, most), html("span.small.number", null, percent(own)));
  return [
    html("div.controls", null, html("div.switch", null, choices("words", [["own", "Distinctive"], ["common", "Commonest"]]))),
    html("ul.rows.inline", null, shown.map(bar)),
  ];
}

const documentList = (rows) =>
  html("ul.rows.facts", null, rows.map((row) => html("li.row", null, html("div.wide", null, documentLink(row), byline(paper(row))))));

function topicView() {
  const number = numberIn("id");
  const topic = data.topics[number];
  if (!topic) return null;
  const neighbour = (other, text) => other in data.topics && html("a.link", { href: changed({ id: other }), "data-control": text }, text);
  return [
    masthead(
      pageHeading(joined([`Topic ${number}`, neighbour(number - 1, "Previous"), neighbour(number + 1, "Next")]), topic.label),
      [[percent(topic.size), "of all words"], [percent(topic.influenced), "credited to a source"]]),
    board(number),
    html("div.columns", null,
      card("Words", "Bars show use in this topic; figures, its share of all uses", wordBars(topic.words)),
      card("Typical documents", null, topic.typical.length ? documentList(topic.typical) : nothing("There are none to show.")),
      card("Size over time", "Share of each period’s output", timeChart([{ label: "Share", values: topic.curve }], { format: percent, height: 400 }))),
  ];
}
