// The influence map. Positions come with the data, so labels keep clear of one another at any zoom.

const LINE_HEIGHT = 14;

function timeColour(position) {
  if (position === null) return "var(--given)";
  const [from, to, part] = position < 0.5 ? ["early", "middle", 2 * position] : ["middle", "late", 2 * position - 1];
  return `color-mix(in oklab, var(--${from}), var(--${to}) ${Math.round(100 * part)}%)`;
}

/** A bent shaft and its head, from the rim of one circle to the rim of another. */
function arrowShapes(from, to, width, [side, stop]) {
  const bend = { x: (from.x + to.x) / 2 + side * (to.y - from.y), y: (from.y + to.y) / 2 - side * (to.x - from.x) };
  const offCentre = (node, along, aside = 0) => {
    const angle = Math.atan2(bend.y - node.y, bend.x - node.x);
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    return `${(node.x + along * cos - aside * sin).toFixed(1)} ${(node.y + along * sin + aside * cos).toFixed(1)}`;
  };
  const tip = Math.max(to.radius + 2, stop);
  const neck = tip + 6 + 1.5 * width;
  const wing = 2.6 + 0.9 * width;
  const shaft = `M${offCentre(from, from.radius)}Q${bend.x} ${bend.y} ${offCentre(to, neck)}`;
  return [
    svg("path.reach", { d: shaft }),
    svg("path.shaft", { d: shaft, "stroke-width": width.toFixed(1) }),
    svg("path.head", { d: `M${offCentre(to, tip)}L${offCentre(to, neck, wing)}L${offCentre(to, neck, -wing)}Z` }),
  ];
}

function nodeShapes(node, colour) {
  const top = node.above ? node.y - node.room - 5 - LINE_HEIGHT * (node.label.length - 1) : node.y + node.room + 13;
  return [
    svg("circle", { cx: node.x, cy: node.y, r: node.radius, style: { fill: colour } }),
    node.label.map((line, at) => svg("text", { x: node.x, y: top + LINE_HEIGHT * at, "data-room": node.width }, line)),
  ];
}

/** The nodes that this screen has room for, by row. `weight` shrinks a circle but never moves its label. */
function placedNodes(map, weight) {
  const spots = map.nodes.map((node) => [node, narrowScreen.matches ? node.narrow : node.wide]).filter(([, spot]) => spot);
  return new Map(spots.map(([node, [x, y, above]]) =>
    [node.row, { ...node, x, y, above, room: node.radius, radius: Math.max(3.5, node.radius * Math.sqrt(weight(node))) }]));
}

/** While a node or arrow is pointed at or has the focus, fade everything that does not touch it. */
function spotlight(drawing, nodeElements, arrowElements) {
  const light = (arrows, row) => {
    drawing.classList.toggle("focused", arrows !== null);
    const rows = new Set([row, ...(arrows ?? []).flatMap((arrow) => [arrow.from, arrow.to])]);
    nodeElements.forEach((element, key) => element.classList.toggle("lit", rows.has(key)));
    arrowElements.forEach((element, arrow) => {
      element.classList.toggle("lit", arrows?.includes(arrow) ?? false);
      element.classList.toggle("taken", arrow.to === row);
    });
  };
  const watch = (element, arrows, row) => {
    for (const event of ["mouseenter", "focusin"]) element.addEventListener(event, () => light(arrows, row));
    for (const event of ["mouseleave", "focusout"]) element.addEventListener(event, () => light(null));
  };
  const all = [...arrowElements.keys()];
  nodeElements.forEach((element, row) => watch(element, all.filter((arrow) => arrow.from === row || arrow.to === row), row));
  arrowElements.forEach((element, arrow) => watch(element, [arrow]));
}

/** Draw `arrows` ({ from, to, amount }) among the nodes of `map`. Every node and every arrow is a link. */
function influenceMap(map, arrows, { kind, arrowAddress, colour, weight = () => 1, indirect = false }) {
  const nodes = placedNodes(map, weight);
  const shown = arrows.filter((arrow) => nodes.has(arrow.from) && nodes.has(arrow.to));
  const most = largest(shown.map((arrow) => arrow.amount));
  const touched = new Set(shown.flatMap((arrow) => [arrow.from, arrow.to]));
  const arrowElements = new Map(shown.map((arrow) => {
    const size = (arrow.amount / most) ** 0.4;
    return [arrow, svg("a.arrow", { href: arrowAddress(arrow), style: { "--weight": 0.38 + 0.5 * size } },
      svg("title", null, `${kind.name(arrow.from)} → ${kind.name(arrow.to)}`),
      arrowShapes(nodes.get(arrow.from), nodes.get(arrow.to), 0.6 + 3.6 * size ** 1.5, arrow.routes[Number(narrowScreen.matches)]))];
  }));
  const leaders = [...nodes.values()].sort((a, b) => b.radius - a.radius).slice(0, Math.ceil(nodes.size / 6));
  const nodeElements = new Map([...nodes].map(([row, node]) =>
    [row, svg("a.node", { href: kind.address(row), class: `${leaders.includes(node) ? "leader" : ""} ${touched.has(row) ? "" : "idle"}` },
      svg("title", null, kind.name(row)), nodeShapes(node, colour(node)))]));
  const [width, height] = narrowScreen.matches ? data.canvas.narrow : data.canvas.wide;
  const drawing = svg("svg.map", { viewBox: `0 0 ${width} ${height}`, class: indirect && "indirect", role: "group", "aria-label": "Influence map" },
    [...arrowElements.values()], [...nodeElements.values()]);
  spotlight(drawing, nodeElements, arrowElements);
  return drawing;
}

/** Squeeze the labels that the reader's font makes wider than the room that was kept for them. */
function fitLabels(view) {
  const wide = [...view.querySelectorAll("text[data-room]")].filter((text) => text.getComputedTextLength() > Number(text.dataset.room));
  for (const text of wide) fill(text, { textLength: text.dataset.room, lengthAdjust: "spacingAndGlyphs" }, []);
}

const timeLegend = (what, times) =>
  times && html("div.legend", null, html("span", null, what), html("span", null, times[0], html("i.ramp"), times[1]));
