// The list of topics, and one topic.

const topicsView = () => [pageHeading(data.title, "Topics", topicsLede()), topicCards()];

function wordBars(words) {
  if (!words.length) return nothing("There are no words to show.");
  return html("ul.rows.inline", null, words.map(([word, share]) =>
    html("li.row", { title: `${word}: ${percent(share)} of the topic` }, html("span.clip", null, word), meter(share, largest(words.map((entry) => entry[1]))))));
}

const documentList = (rows) =>
  html("ul.rows.facts", null, rows.map((row) => html("li.row", null, html("div.wide", null, documentLink(row), byline(paper(row))))));

function topicView() {
  const number = numberIn("id");
  const topic = data.topics[number];
  if (!topic) return null;
  const neighbour = (other, text) => other in data.topics && html("a.link", { href: changed({ id: other }), "data-control": text }, text);
  return [
    pageHeading(joined([`Topic ${number}`, neighbour(number - 1, "Previous"), neighbour(number + 1, "Next")]), topic.label,
      `${percent(topic.size)} of the corpus. ${percent(topic.influenced)} of it is credited to a source.`),
    board(number),
    html("div.columns", null,
      card("Words", "The commonest in this topic", wordBars(topic.words)),
      card("Typical documents", null, topic.typical.length ? documentList(topic.typical) : nothing("There are none to show.")),
      card("Size over time", "Share of each period’s output", timeChart([{ label: "Share", values: topic.curve }], { format: percent, height: 290 }))),
  ];
}
