// The search box: people, topics and concepts, whatever the case, accents or order of the words.

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

let searchIndex;

function buildSearchIndex() {
  const entry = (label, detail, href, more = "") => ({ label, detail, href, name: folded(label), text: folded(`${label} ${more}`) });
  const { row, name, id, rank, score } = data.people;
  return [
    ...data.topics.map((topic, number) => entry(topic.label, `Topic ${number}`, () => topicAddress(number), topic.words.map(([word]) => word).join(" "))),
    ...data.concepts.map((concept) => entry(concept.name, "Concept", () => conceptAddress(concept))),
    ...row.map((_, at) => entry(name[at], score[at] > 0 ? `Person #${rank[at]}` : "Person", () => personAddress(row[at]), id[at])),
  ];
}

/** Exact names first, then names with a word that starts like the query, then the rest; leaders first within each. */
function search(query) {
  searchIndex ??= buildSearchIndex();
  const words = folded(query).split(/[\s,]+/).filter(Boolean);
  if (!words.length) return [];
  const phrase = words.join(" ");
  const closeness = ({ name }) => (name === phrase ? 2 : ` ${name}`.includes(` ${phrase}`) ? 1 : 0);
  const found = searchIndex.filter(({ text }) => words.every((word) => text.includes(word)));
  return found.sort((a, b) => closeness(b) - closeness(a)).slice(0, 9);
}

function startSearch() {
  const box = document.getElementById("search");
  const list = document.getElementById("matches");
  let matches = [];
  let chosen = 0;

  const open = (match) => {
    box.value = "";
    box.blur();
    location.hash = match.href();
  };
  const draw = (visible) => {
    const option = (match, at) =>
      html("li", { id: `match-${at}`, role: "option", "aria-selected": String(at === chosen), onclick: () => open(match) },
        html("span.clip", null, match.label), html("span.small", null, match.detail));
    const among = data.people.row.length < data.corpus.people ? ` among the ${whole(data.people.row.length)} people in this report` : "";
    list.replaceChildren(...(matches.length ? matches.map(option) : [html("li.small", null, `No match${among}.`)]));
    list.hidden = !visible;
    box.setAttribute("aria-expanded", visible);
    box.setAttribute("aria-activedescendant", visible && matches.length ? `match-${chosen}` : "");
  };
  const update = () => {
    [matches, chosen] = [search(box.value), 0];
    draw(box.value.trim() !== "");
  };

  box.addEventListener("input", update);
  box.addEventListener("focus", update);
  box.addEventListener("blur", () => draw(false));
  list.addEventListener("mousedown", (event) => event.preventDefault()); // or the list would close before the click
  box.addEventListener("keydown", (event) => {
    const move = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") draw(false);
    if (!matches.length || event.isComposing) return;
    if (event.key === "Enter") open(matches[chosen]);
    if (move) {
      event.preventDefault();
      chosen = (chosen + move + matches.length) % matches.length;
      draw(true);
    }
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === box || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    box.focus();
  });
}
