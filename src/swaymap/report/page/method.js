// How the results were made, how to read them, and what the page left out.

function copyButton(paragraph) {
  const copy = async ({ target }) => {
    getSelection().selectAllChildren(paragraph);
    try {
      await navigator.clipboard.writeText(paragraph.textContent);
      target.textContent = "Copied";
    } catch {
      target.textContent = "Selected: copy it with your keyboard";
    }
  };
  return html("button.button", { type: "button", onclick: copy, "aria-live": "polite" }, "Copy");
}

function methodView() {
  const { paragraph, glossary, settings, learned, convergence, sweeps, traces } = data.method;
  const text = html("p.prose", null, paragraph);
  const entry = ([term, meaning]) => html("li.row", null, html("p.wide", null, html("strong", null, `${term}. `), meaning));
  return [
    pageHeading(data.title, "Method", "How these results were made, and how to read them."),
    html("div.split", null,
      html("div.stack", null,
        card("For your paper", null, text, copyButton(text)),
        card("Reading the numbers", null, html("ul.rows.facts", null, glossary.map(entry))),
        card("What this page leaves out", "The model file has everything: see “swaymap explain” and “swaymap export”.",
          html("ul.rows.facts", null, data.omitted.map((sentence) => html("li.row", null, html("p.wide", null, sentence)))))),
      html("div.stack", null,
        card("Convergence", convergence, traces.map(([name, values]) => html("figure", null, note(name), traceChart(name, sweeps, values)))),
        card("Settings", null, facts(settings)),
        learned.length > 0 && card("Learned from the data", null, facts(learned)))),
  ];
}
