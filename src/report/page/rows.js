// Draws one row: an attribute's curves, or bars.

const CURVE_HEIGHT = run.clients.length ? 38 : 50;
const CURVE_MARGIN = 7;
const LANE_HEIGHT = 21;
/** Nine digits tell any two 32-bit values apart. */
const MOST_DIGITS = 9;

/** A stepped line. Points that share a pixel are drawn as one stroke from their least to their most. */
function steppedPath(points, y) {
  let path = "";
  let column = null;
  const endColumn = () => {
    if (column) path += `V${column.top}V${column.bottom}V${column.last}`;
  };
  for (const [step, value] of points) {
    if (axis.positions[step] > axis.right) break;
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

/** The labels of a band's least and greatest value, with enough digits to tell the two apart. */
function scaleLabels({ low, high }) {
  const rounded = (value, digits) => {
    const size = Math.abs(value);
    if (size >= 1e9 || (size > 0 && size < 1e-4)) return Number(value.toPrecision(digits)).toExponential();
    return String(Number(value.toPrecision(Math.max(digits, size.toFixed(0).length))));
  };
  let digits = 4;
  while (low !== high && digits < MOST_DIGITS && rounded(low, digits) === rounded(high, digits)) digits++;
  return [...new Set([low, high])].map((value) => ({ value, text: rounded(value, digits) }));
}

/** The room to the right of the curves that the longest label of a scale needs. */
function scaleWidth() {
  const labels = groups.flatMap((group) => group.bands.filter((band) => band.kind === "value").flatMap(scaleLabels));
  return Math.ceil(labels.reduce((most, { text }) => Math.max(most, text.length), 5) * LETTER_WIDTH) + 12;
}

function curveShapes({ low, high }, points) {
  const share = (value) => (low === high ? 0.5 : (high - value) / (high - low));
  const y = (value) => Math.round(10 * (CURVE_MARGIN + share(value) * (CURVE_HEIGHT - 2 * CURVE_MARGIN))) / 10;
  const differs = points.some(([, value]) => value && value[0] !== value[1]);
  const bound = ({ value, text }) => svg("text", { class: "faint", x: axis.width + 5, y: y(value) + 3 }, text);
  return [
    differs ? svg("path", { class: "base", d: steppedPath(points, ([base]) => y(base)) }) : null,
    svg("path", { class: "current", d: steppedPath(points, ([, current]) => y(current)) }),
    ...scaleLabels({ low, high }).map(bound),
  ];
}

/** A bar's class, its captions from the longest to the shortest, and what hovering tells. */
function describeBar(bar) {
  const [from, to] = [bar.from, bar.to].map((step) => run.steps[step]?.time);
  const when = bar.to === bar.from ? `at ${from} s` : `from ${from} s${to === undefined ? " on" : ` to ${to} s`}`;
  if (bar.kind === "request") {
    const verdict = bar.rejection !== null ? "rejected" : bar.served !== null ? "accepted" : "pending";
    const answer = bar.rejection ? `✕ rejected: ${bar.rejection}` : verdict;
    const captions = [`${bar.text} · ${answer}`, ...(bar.rejection ? [answer, "✕ rejected", "✕"] : [bar.text, answer])];
    return { look: verdict, captions, tip: `request ${bar.key}: ${bar.text}\n${answer}\n${when}` };
  }
  const stacks = bar.count > 1 ? `×${bar.count}` : "";
  const source = bar.source !== null && bar.source !== bar.actor ? `from ${actorName(bar.source)}` : "";
  const words = (...parts) => parts.filter(Boolean).join(" ");
  const off = bar.on ? "" : "(off)";
  const captions = [words(bar.name, stacks, off, source), words(bar.name, stacks, off), words(stacks, off), stacks];
  const due =
    bar.until === null ? "" : `\ndue to end at ${bar.until} s${bar.side === SERVER ? "" : " on the client's clock"}`;
  return { look: bar.on ? bar.kind : `${bar.kind} off`, captions, tip: `${captions[0]}\n${when}${due}` };
}

/** A notch where the server ran it, and after it the reason for a rejection, if its caption had no room for that. */
function requestMarks(bar, top, caption = "") {
  const notch = (x) => svg("path", { class: "served", d: `M${x} ${top - 2}v4m0 12v4` });
  const marks = axis.pixelsOf(bar.served === null ? [] : [bar.served]).map(notch);
  const x = axis.x(bar.to) + 7;
  const isUntold = bar.rejection && !caption.endsWith(bar.rejection);
  if (isUntold && x + bar.rejection.length * LETTER_WIDTH < axis.x(bar.next?.from)) {
    marks.push(svg("text", { class: "reason", x, y: top + 12 }, bar.rejection));
  }
  return marks;
}

function barShapes(bars) {
  const shapes = [];
  const drawnTo = [];
  let lastInstant = null;
  for (const bar of bars) {
    const [from, to, top] = [axis.x(bar.from), axis.x(bar.to), bar.lane * LANE_HEIGHT + 3];
    if (to < 0 || axis.positions[bar.from] > axis.right) continue;
    const isInstant = bar.to === bar.from;
    // A long run has many bars to a pixel. A rejection is never the one left out.
    if (isInstant ? from === lastInstant : to <= drawnTo[bar.lane] && !bar.rejection) continue;
    const { look, captions, tip } = describeBar(bar);
    if (isInstant) {
      lastInstant = from;
      const d = `M${from} ${top + 2}l6 6-6 6-6-6z`;
      shapes.push(svg("path", { class: "instant", "data-step": bar.from, d }, svg("title", {}, tip)));
      continue;
    }
    const width = Math.max(2, to - from - 1);
    drawnTo[bar.lane] = from + width;
    shapes.push(svg("rect", { class: look, x: from, y: top, width, height: 16, rx: 3 }, svg("title", {}, tip)));
    const start = Math.max(0, from) + 4;
    const caption = captions.find((text) => start + text.length * LETTER_WIDTH < to);
    if (caption) shapes.push(svg("text", { x: start, y: top + 12 }, caption));
    if (bar.kind === "request" && width > LETTER_WIDTH) shapes.push(...requestMarks(bar, top, caption));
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
  const kind =
    isFirst && !["value", "request"].includes(band.kind) ? html("span", { class: "kind" }, band.kind) : null;
  const name = isFirst ? html("span", { class: "name", title: band.full }, band.name) : null;
  const side = run.clients.length ? html("span", { class: "side" }, sideName(row.side)) : null;
  const height = band.kind === "value" ? CURVE_HEIGHT : row.lanes * LANE_HEIGHT + 1;
  const plot = fill(
    svg("svg", { height }),
    band.kind === "value" ? curveShapes(band, row.points) : barShapes(row.bars),
  );
  const label = html("div", { class: "label" }, html("div", { class: "names" }, name, kind, side), value);
  const element = html("div", { class: row.side === SERVER ? "row server" : "row client" }, label, plot);
  return { element, update: (step) => fill(value, readout(band, row, step)) };
}
