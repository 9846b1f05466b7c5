// What stands behind an arrow: pairs of documents and the words that they share.

const [REPOST, ACTION] = [1, 2]; // a tie's `act`; it is 0 for a written document

function authorNames(one) {
  const names = one.people.map((row) => person(row).name).join(", ");
  const others = one.authors - one.people.length;
  return others === 0 ? names : names ? `${names} and ${counted(others, "other")}` : counted(others, "author");
}

function byline(one) {
  const original = /^https?:\/\//i.test(one.url ?? "") && html("a.link", { href: one.url, target: "_blank", rel: "noopener noreferrer" }, "Original\u00a0↗");
  return note(joined([authorNames(one), one.date, original]));
}

const documentSide = (role, row) => html("div.side", null, html("p.eyebrow", null, role), html("h3", null, documentLink(row)), byline(paper(row)));
const plainSide = (role, text, detail) => html("div.side", null, html("p.eyebrow", null, role), html("h3", null, text), note(detail));

/** Either end of a tie may have no text of its own: a vote, a repost, or a person whose document is unknown. */
function tieSides(tie, influencer, influenced) {
  const did = tie.act === REPOST ? "reposted it" : "acted on it";
  const taker = () => plainSide("Took it up", influenced ?? authorNames(paper(tie.document)), joined([did, tie.date]));
  if (tie.act && tie.relayed) {
    const how = tie.target === null && tie.act === REPOST ? "wrote the original, or passed it on" : "took it up earlier";
    return [plainSide("Source", documentLink(tie.target ?? tie.document), `${influencer} ${how}`), taker()];
  }
  const source = tie.target === null
    ? plainSide("Source", influencer, "is named or answered; their document is not in the data")
    : documentSide("Source", tie.target);
  return [source, tie.act ? taker() : documentSide("Drew on it", tie.document)];
}

function tieCard(tie, influencer, influenced) {
  const [source, follower] = tieSides(tie, influencer, influenced);
  const words = tie.words.map((word) => html("span.word", null, data.words[word]));
  return html("li.card.tie", null,
    source,
    html("div.passage", null, html("strong.number", null, percent(tie.strength)),
      svg("svg", { viewBox: "0 0 84 12", "aria-hidden": "true" }, svg("path", { d: "M0 6H82M76 1l6 5l-6 5" })),
      html("span.small", null, tie.act ? (tie.act === REPOST ? "of the repost" : "of the action") : "of the document")),
    follower,
    html("div.chips", null,
      tie.topic !== null && html("span.small", null, "Main topic: ", html("a.link", { href: topicAddress(tie.topic) }, data.topics[tie.topic].label), words.length > 0 && " · Shared words:"),
      words));
}

function arrowHeading(eyebrow, kind, from, to, ...lede) {
  const end = (row) => html("a", { href: kind.address(row) }, kind.name(row));
  const title = html("h1", { class: kind.name(from).length + kind.name(to).length > 48 && "long" }, end(from), html("span.towards", null, " → "), end(to));
  return html("header.heading", null, html("p.eyebrow", null, eyebrow), title, html("p.lede", null, lede));
}

/** The data has a pair's three main topics, and any other on which some map or list shows the pair. */
function pairTopics(pair, chosen) {
  return html("ul.rows", null, pair.topics.map((topic, at) => (at < 3 || topic === chosen) &&
    html("li.row", null, topicLink(topic), html("span.small.number", null, percent(pair.topic_amounts[at] / pair.amount)), meter(pair.topic_amounts[at], pair.amount))));
}

function evidenceView() {
  const [from, to] = ["from", "to"].map((end) => people.find("id", route.parameters.get(end)));
  const pair = from && to && findPair(from.row, to.row);
  if (!pair) return null;
  const topic = numberIn("topic");
  const shown = pair.ties.map((row) => ties.find("row", row)).sort((a, b) => (b.topic === topic) - (a.topic === topic)).slice(0, 6);
  const back = findPair(to.row, from.row);
  return [
    masthead(
      arrowHeading("Evidence", KINDS.users, from.row, to.row,
        `The model credits ${percent(pair.amount / to.output)} of ${to.name}’s output to ${from.name}, over all topics and periods. `,
        back && html("a", { href: evidenceAddress(to.row, from.row) }, "See the other direction.")),
      [[amount(pair.amount), `${data.unit}’ worth (${interval(pair)})`], [whole(pair.count), agreeing(pair.count, "tie")]]),
    html("div.split", null,
      html("div.stack", null,
        html("ol.stack", null, shown.map((tie) => tieCard(tie, from.name, to.name))),
        note(pair.count > shown.length && `Shown: ${whole(shown.length)} of ${whole(pair.count)} ties, among the strongest. The command “swaymap explain” lists more. `,
          "Credit for a shared document is split between its authors.")),
      html("div.stack", null, card("On which topics", "The main ones, as shares of this influence", pairTopics(pair, topic)))),
  ];
}

function linkView() {
  const [from, to] = [numberIn("from"), numberIn("to")];
  const found = ties.where("document", to).filter((tie) => tie.target === from && tie.act !== ACTION);
  if (!found.length || from === null) return null;
  return [pageHeading("Evidence", "From one document to another", "How much of the one the model credits to the other, and the words that they share."),
    html("ol.stack", null, found.map((tie) => tieCard(tie, "Someone")))];
}

/** An indirect arrow opens its go-betweens, and each step opens its own evidence. */
function pathsView() {
  const [from, to, topic] = ["from", "to", "topic"].map(numberIn);
  const of = route.parameters.get("of") === "documents" ? "documents" : "users";
  const arrow = (topic === null ? data.overall : data.topics[topic])?.[of].map.indirect.find((one) => one.from === from && one.to === to);
  if (!arrow) return null;
  const kind = KINDS[of];
  const step = (a, b) => html("li.row", null, html("span", null, `${kind.name(a)} → ${kind.name(b)}`), html("a.why", { href: kind.evidence(a, b, topic) }, "evidence →"));
  return [
    arrowHeading(joined(["Indirect influence", topic !== null && topicLink(topic)]), kind, from, to,
      `${amount(arrow.amount)} ${data.unit}’ worth passed through go-betweens. The main ones follow.`),
    arrow.via.map(([row, share]) =>
      card(["Through ", html("a.link", { href: kind.address(row) }, kind.name(row))], `${percent(share)} of this indirect influence`,
        html("ol.rows.facts", null, step(from, row), step(row, to)))),
  ];
}
