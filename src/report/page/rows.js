// Draws one row: an attribute's curves, or bars.

const CURVE_HEIGHT = run.clients.length ? 38 : 50;
const CURVE_MARGIN = 7;
const LANE_HEIGHT = 21;
const LETTER_WIDTH = 6.3;

/** A stepped line. Points that share a pixel are drawn as one stroke from their least to their most. */
function steppedPath(points, y) {
  let path = "";
  let column = null;
  const endColumn = () => {
    if (column) path += `V${column.top}V${column.bottom}V${column.last}`;
  };
  for (const [step, value] of points) {
    const x = axis.x(step);
    const level = value && y(value);
    if (value && column?.x === x) {
      column = { x, top: Math.min(column.top, level), bottom: Math.max(column.bottom, level), last: level };
      continue;
    }
    endColumn();
    path += column ? `H${x}` : value ? `M${x} ${level}` : "";
    column = value && { x, top: level, bottom: level, last: level };
  }
  endColumn();
  return column ? `${path}H${axis.x(null)}` : path;
}

function curveShapes({ low, high }, points) {
  const share = (value) => (low === high ? 0.5 : (high - value) / (high - low));
  const y = (value) => Math.round(10 * (CURVE_MARGIN + share(value) * (CURVE_HEIGHT - 2 * CURVE_MARGIN))) / 10;
  const differs = points.some(([, value]) => value && value[0] !== value[1]);
  const bound = (value) => svg("text", { class: "faint", x: axis.width, y: y(value) + 3, "text-anchor": "end" }, value);
  return [
    svg("path", { class: "current", d: steppedPath(points, ([, current]) => y(current)) }),
    differs ? svg("path", { class: "base", d: steppedPath(points, ([base]) => y(base)) }) : null,
    ...[...new Set([low, high])].map(bound),
  ];
}

/** A bar's class, its captions from the longest to the shortest, and what hovering tells. */
function describeBar(bar) {
  const [from, to] = [bar.from, bar.to].map((step) => run.steps[step]?.time);
  const when = bar.to === bar.from ? `at ${from} s` : `from ${from} s${to === undefined ? " on" : ` to ${to} s`}`;
  if (bar.kind === "request") {
    const verdict = bar.rejection !== null ? "rejected" : bar.served !== null ? "accepted" : "pending";
    const answer = bar.rejection !== null ? `✕ rejected: ${bar.rejection}` : verdict;
    const captions = [`${bar.text}  ${answer}`, bar.rejection !== null ? answer : bar.text, answer[0] === "✕" ? "✕" : bar.key];
    return { look: verdict, captions, tip: `request ${bar.key}: ${bar.text}\n${answer}\n${when}` };
  }
  const stacks = bar.count > 1 ? `×${bar.count}` : "";
  const source = bar.source !== null && bar.source !== bar.actor ? `from ${actorName(bar.source)}` : "";
  const words = (...parts) => parts.filter(Boolean).join(" ");
  const off = bar.on ? "" : "(off)";
  const captions = [words(bar.name, stacks, off, source), words(bar.name, stacks, off), words(stacks, off), stacks];
  const due = bar.until === null ? "" : `\ndue to end at ${bar.until} s${bar.side === SERVER ? "" : " on the client's clock"}`;
  return { look: bar.on ? bar.kind : `${bar.kind} off`, captions, tip: `${captions[0]}\n${when}${due}` };
}

function barShapes(bars) {
  const shapes = [];
  const drawnTo = [];
  for (const bar of bars) {
    const [from, to, top] = [axis.x(bar.from), axis.x(bar.to), bar.lane * LANE_HEIGHT + 3];
    // A long run has many bars to a pixel. A rejection is never the one left out.
    if (to < 0 || from > axis.width || (to <= drawnTo[bar.lane] && bar.to !== bar.from && !bar.rejection)) continue;
    const { look, captions, tip } = describeBar(bar);
    if (bar.to === bar.from) {
      if (drawnTo.instant === from) continue;
      drawnTo.instant = from;
      shapes.push(svg("path", { class: "instant", d: `M${from} ${top + 2}l6 6-6 6-6-6z` }, svg("title", {}, tip)));
      continue;
    }
    const width = Math.max(2, to - from - 1);
    drawnTo[bar.lane] = from + width;
    shapes.push(svg("rect", { class: look, x: from, y: top, width, height: 16, rx: 3 }, svg("title", {}, tip)));
    const start = Math.max(0, from) + 4;
    const caption = captions.map(String).find((text) => start + text.length * LETTER_WIDTH < to);
    if (caption) shapes.push(svg("text", { x: start, y: top + 12 }, caption));
    if (bar.kind === "request" && bar.served !== null) {
      shapes.push(svg("path", { class: "served", d: `M${axis.x(bar.served)} ${top - 2}v4m0 12v4` }));
    }
  }
  return shapes;
}

/** What a row's label says of it after a step. */
function readout(band, row, step) {
  if (band.kind === "value") {
    const [base, current] = valueAt(row.points, step) ?? ["–", "–"];
    return [String(current), base === current ? null : html("small", {}, `base ${base}`)];
  }
  const bars = barsAt(row.bars, step);
  const count = bars.reduce((sum, bar) => sum + (bar.count ?? 1), 0);
  if (count === 0) return [];
  if (band.kind === "request") return [`${count} pending`];
  return [bars.every((bar) => !bar.on) ? "off" : count > 1 ? `×${count}` : "●"];
}

/** Gives the element, and the function that brings its label up to a step. */
function drawRow(band, row) {
  const isFirst = row === band.rows[0];
  const value = html("span", { class: "value" });
  const kind = isFirst && !["value", "request"].includes(band.kind) ? html("span", { class: "kind" }, ` ${band.kind}`) : null;
  const name = html("span", { class: "name", title: band.full }, isFirst ? band.name : "", kind);
  const side = run.clients.length ? html("span", { class: "side", title: sideName(row.side) }, sideName(row.side)) : null;
  const height = band.kind === "value" ? CURVE_HEIGHT : row.lanes * LANE_HEIGHT + 1;
  const plot = fill(svg("svg", { height }), band.kind === "value" ? curveShapes(band, row.points) : barShapes(row.bars));
  const label = html("div", { class: "label" }, name, side, value);
  const element = html("div", { class: row.side === SERVER ? "row server" : "row client" }, label, plot);
  return { element, update: (step) => fill(value, readout(band, row, step)) };
}

