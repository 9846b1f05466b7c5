// One document: what it drew on, what it shaped, and who took it up.

/** Who reposted or acted on a document, and through whom. Only the pairs know the people at the ends of a tie. */
function uptake(row) {
  const acts = new Map([...ties.where("target", row), ...ties.where("document", row)].filter((tie) => tie.act).map((tie) => [tie.row, tie]));
  if (!acts.size) return null;
  const found = data.pairs.ties.flatMap((rows, at) => rows.filter((tie) => acts.has(tie)).map((tie) => [pairs.at(at), acts.get(tie)]));
  const entry = ([{ influencer, influenced }, tie]) =>
    html("li.row", null,
      html("span.clip", null, personLink(influenced), html("span.small", null, " · ", "from ", personLink(influencer), tie.date && ` · ${tie.date}`)),
      html("a.why.number", { href: evidenceAddress(influencer, influenced) }, `${percent(tie.strength)} →`));
  return found.length ? html("ol.rows.facts", null, found.sort((a, b) => b[1].strength - a[1].strength).slice(0, 12).map(entry)) : null;
}

function documentView() {
  const one = paper(numberIn("id"));
  if (!one) return null;
  const list = (own, other, kind) => {
    const found = ties.where(own, one.row).filter((tie) => !tie.act && tie.target !== null).sort((a, b) => b.strength - a.strength);
    if (!found.length) return null;
    return html("ol.rows.facts", { class: kind }, found.slice(0, 12).map((tie) =>
      html("li.row", null, html("div", null, documentLink(tie[other]), byline(paper(tie[other]))),
        html("a.why.number", { href: KINDS.documents.evidence(tie.target, tie.document) }, `${percent(tie.strength)} →`))));
  };
  const lists = [["Drew on", list("document", "target", "taken")], ["Shaped", list("target", "document", "given")], ["Taken up by", uptake(one.row)]];
  const cards = lists.filter(([, body]) => body).map(([title, body]) => card(title, "Among the ties that this report holds as evidence", body));
  return [
    pageHeading(joined(["Document", one.topic !== null && topicLink(one.topic)]), one.title),
    byline(one),
    one.people.length > 0 && html("div.chips", null, one.people.map((row) => html("a.chip", { href: personAddress(row) }, person(row).name))),
    cards.length ? html("div.columns", null, cards) : nothing("This report holds none of its ties. “swaymap export” writes them all."),
  ];
}
