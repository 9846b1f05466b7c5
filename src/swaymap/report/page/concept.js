// Concepts of the user's tree: who used each first, and through whom it spread.

const conceptAddress = (concept) => address("concept", { id: concept.path });
const parentOf = (concept) => concept.path.split("/").slice(0, -1).join(" › ");

function conceptsView() {
  const conceptCard = (concept) =>
    html("li.card", null,
      html("a.heading", { href: conceptAddress(concept) },
        html("p.small.clip", null, parentOf(concept) || "\u00a0"),
        html("h3", null, concept.name),
        note(`${counted(concept.documents, "document")} · ${counted(concept.users, "person", "people")}`),
        sparkline(concept.curve)),
      concept.first.length > 0 && note("First used by ", personLink(concept.first[0].user)));
  return [
    pageHeading(data.title, "Concepts", "Each curve is the number of people who had used the concept by then."),
    html("ul.topics", null, data.concepts.map(conceptCard)),
  ];
}

function adoptionRow({ user, period, document: first, via }) {
  return html("li.row", null,
    html("span.clip", null, personLink(user), via !== null && html("span.small", null, " · through ", personLink(via))),
    html("span.small.number", null, data.periods[period]),
    html("p.small.clip.wide", null, documentLink(first)));
}

function conceptView() {
  const concept = data.concepts.find((one) => one.path === route.parameters.get("id"));
  if (!concept) return null;
  const { map, carriers } = concept;
  const arrowAddress = ({ from, to, link }) => (link ? KINDS.documents.evidence(...link) : evidenceAddress(from, to));
  const carrierRow = ([row, count]) => html("li.row", null, personLink(row), html("span.small.number", null, whole(count)), meter(count, carriers[0][1]));
  return [
    pageHeading(joined(["Concept", parentOf(concept)]), concept.name,
      `Used in ${counted(concept.documents, "document")} by ${counted(concept.users, "person", "people")}, counting any concepts under it.`),
    html("div.split", null,
      card("How it spread", "An arrow runs to a person from the source credited with their first use. Earlier users come first.",
        map.nodes.length
          ? [influenceMap(map, map.direct, { kind: KINDS.users, arrowAddress, colour: (node) => timeColour(node.time) }),
            timeLegend("Colour: first use", map.times)]
          : nothing("Nobody’s first use is credited to another person.")),
      card("First to use it", "In this corpus", html("ol.rows.ranked", null, concept.first.map(adoptionRow)))),
    html("div.columns", null,
      card("Through whom it spread", "People whose first use is credited to each", carriers.length ? html("ol.rows.ranked", null, carriers.map(carrierRow)) : nothing("Nobody.")),
      card("People who have used it", "Running total", timeChart([{ label: "People", values: concept.curve }], { format: whole, width: 590, height: 280 }))),
  ];
}
