// The embedded data, and the addresses of the things in it.

const data = JSON.parse(document.getElementById("data").textContent);

/** Records that are stored column by column, which keeps the file small, and found by the value of a column. */
class Table {
  constructor(columns) {
    this.columns = columns;
    this.indexes = {};
  }

  at(position) {
    return Object.fromEntries(Object.entries(this.columns).map(([name, values]) => [name, values[position]]));
  }

  positions(column, value) {
    this.indexes[column] ??= Map.groupBy(this.columns[column].keys(), (position) => this.columns[column][position]);
    return this.indexes[column].get(value) ?? [];
  }

  where(column, value) {
    return this.positions(column, value).map((position) => this.at(position));
  }

  find(column, value) {
    return this.where(column, value)[0];
  }
}

const people = new Table(data.people);
const documents = new Table(data.documents);
const pairs = new Table(data.pairs);
const ties = new Table(data.ties);

const person = (row) => people.find("row", row);
const paper = (row) => documents.find("row", row);

function findPair(influencer, influenced) {
  const position = pairs.positions("influenced", influenced).find((at) => data.pairs.influencer[at] === influencer);
  return position === undefined ? undefined : pairs.at(position);
}

/** The view and its settings, as the address gives them: `#/topic?id=3&of=documents`. */
const route = { view: "", parameters: new URLSearchParams() };

function address(view, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value !== null && value !== undefined));
  return `#/${view}${query.size ? "?" : ""}${query}`;
}

const changed = (parameters) => address(route.view, { ...Object.fromEntries(route.parameters), ...parameters });
const numberIn = (name) => (/^\d+$/.test(route.parameters.get(name)) ? Number(route.parameters.get(name)) : null);

const personAddress = (row) => address("person", { id: person(row).id });
const documentAddress = (row) => address("document", { id: row });
const topicAddress = (topic) => address("topic", { id: topic });
const evidenceAddress = (from, to, topic) => address("evidence", { from: person(from).id, to: person(to).id, topic });

const personLink = (row) => html("a.clip", { href: personAddress(row) }, person(row).name);
const documentLink = (row) => html("a", { href: documentAddress(row) }, paper(row).title);
const topicLink = (topic) => html("a.clip", { href: topicAddress(topic) }, data.topics[topic].label);

/** What differs between a map or ranking of people and one of documents. */
const KINDS = {
  users: { name: (row) => person(row).name, address: personAddress, evidence: evidenceAddress },
  documents: {
    name: (row) => paper(row).title,
    address: documentAddress,
    evidence: (from, to, topic) => address("link", { from, to, topic }),
  },
};
