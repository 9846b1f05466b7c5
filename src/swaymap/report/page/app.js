// Showing the view that the address names.

const VIEWS = new Map(Object.entries({
  "": overviewView, topics: topicsView, topic: topicView, person: personView, document: documentView,
  evidence: evidenceView, link: linkView, paths: pathsView, concepts: conceptsView, concept: conceptView, method: methodView,
}));

const missingView = () => [
  pageHeading(data.title, "Not in this report", "This address names something that the report does not hold. ", html("a", { href: "#/" }, "Go to the overview.")),
];

function drawSections() {
  const sections = [["", "Overview"], ["topics", "Topics"], data.concepts.length > 0 && ["concepts", "Concepts"], ["method", "Method"]];
  document.getElementById("sections").replaceChildren(...present(sections.map((section) => {
    if (!section) return null;
    const [view, label] = section;
    return html("a", { href: address(view), "aria-current": [route.view, `${route.view}s`].includes(view) && "page" }, label);
  })));
}

function draw() {
  const [, name, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/);
  const control = name === route.view && document.activeElement?.dataset.control;
  const scrolled = scrollY;
  Object.assign(route, { view: name, parameters: new URLSearchParams(query) });
  const view = document.getElementById("view");
  view.replaceChildren(...present(VIEWS.get(name)?.() ?? missingView()));
  fitLabels(view);
  drawSections();
  document.title = [...new Set([view.querySelector("h1").textContent, data.title])].join(" · ");
  // A switch keeps the reader's place and focus. Back returns to the place that was left; a new view starts at the top.
  const sameControl = control && view.querySelector(`[data-control="${control}"]`);
  (sameControl || view).focus({ preventScroll: true });
  scrollTo(0, sameControl ? scrolled : (history.state?.scrolled ?? 0));
}

function startTheme() {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const set = (isDark) => (document.documentElement.dataset.theme = isDark ? "dark" : "light");
  set(dark.matches);
  dark.addEventListener("change", () => set(dark.matches));
  document.getElementById("theme").addEventListener("click", () => set(document.documentElement.dataset.theme !== "dark"));
}

function start() {
  history.scrollRestoration = "manual";
  document.addEventListener("click", ({ target }) => {
    target.closest("[data-control]")?.focus({ preventScroll: true }); // Safari gives no focus to a clicked link
    history.replaceState({ scrolled: scrollY }, "");
  }, true);
  addEventListener("hashchange", draw);
  narrowScreen.addEventListener("change", draw);
  fill(document.getElementById("footer"), null, [
    `Made with swaymap ${data.version}. Influence is attribution under a model, not proof of cause. `,
    html("a.link", { href: address("method") }, "See the method, and what this page leaves out."),
  ]);
  startTheme();
  startSearch();
  draw();
}

start();
