// Holds what is selected and shown, and answers the reader.

/** The groups after these start folded, so that a crowd opens quickly. */
const OPEN_GROUPS = 12;
const DRAG_PIXELS = 6;

let selected = 0;
/** For each group that is drawn, what brings its labels up to a step. */
const updaters = new Map();
const folded = new Set(groups.slice(OPEN_GROUPS));

function select(step) {
  if (lastStep < 0) return;
  selected = clamp(step, 0, lastStep);
  const [position, span] = [axis.positions[selected], axis.right - axis.left];
  if (position < axis.left || position > axis.right) zoom(position - span / 2, position + span / 2);
  drawStep(selected);
  showSelection();
}

function showSelection() {
  byId("cursor").style.left = `${axis.x(selected)}px`;
  for (const group of updaters.values()) group.forEach((update) => update(selected));
}

function drawBands(group, bands, isFiltered) {
  const isSummed = (band) => band.steady && !isFiltered && !byId("steady").checked;
  const updates = [];
  updaters.set(group, updates);
  const elements = bands
    .filter((band) => !isSummed(band))
    .map((band) => {
      const rows = band.rows.map((row) => drawRow(band, row));
      rows.forEach((row) => updates.push(row.update));
      return fill(
        html("div", { class: "band", "data-kind": band.kind, "data-name": band.name }),
        rows.map((row) => row.element),
      );
    });
  const steady = bands.filter(isSummed).map((band) => html("span", {}, `${band.name} ${band.low}`));
  return [...elements, steady.length ? fill(html("p", { class: "steady" }), steady) : null];
}

function drawGroup(group) {
  const wanted = byId("filter").value.trim().toLowerCase();
  const matches = (name) => name.toLowerCase().includes(wanted);
  const bands = matches(group.name) ? group.bands : group.bands.filter((band) => matches(band.full));
  if (bands.length === 0 && !matches(group.name)) return null;
  const body = html("div", {});
  const element = html(
    "details",
    { "data-name": group.name },
    html("summary", {}, group.name, html("span", {}, group.note)),
    body,
  );
  const drawBody = () => fill(body, drawBands(group, bands, bands !== group.bands));
  element.open = !folded.has(group);
  if (element.open) drawBody();
  element.addEventListener("toggle", () => {
    if (!element.isConnected) return;
    folded[element.open ? "delete" : "add"](group);
    if (!element.open || updaters.has(group)) return;
    drawBody();
    showSelection();
  });
  return element;
}

function drawTimeline() {
  if (lastStep < 0) return;
  axis.width = Math.max(1, byId("overlay").clientWidth);
  updaters.clear();
  drawRuler();
  const scrolled = byId("timeline").scrollTop;
  fill(byId("groups"), groups.map(drawGroup));
  byId("timeline").scrollTop = scrolled;
  showSelection();
}

function zoom(left, right) {
  axis.show(left, right);
  drawTimeline();
}

function zoomBy(factor) {
  const [middle, span] = [axis.positions[selected], (axis.right - axis.left) * factor];
  zoom(middle - span / 2, middle + span / 2);
}

/** A click selects the nearest step, and a drag zooms to what it covers. */
function startPointing(down) {
  if (down.button !== 0 || !down.target.closest("svg")) return;
  const pixel = (event) => clamp(event.clientX - byId("overlay").getBoundingClientRect().left, 0, axis.width);
  const covered = (event) => [pixel(down), pixel(event)].sort((a, b) => a - b);
  const pointing = new AbortController();
  const listen = (type, answer) => addEventListener(type, answer, { signal: pointing.signal });
  const stop = () => {
    pointing.abort();
    byId("brush").hidden = true;
  };
  listen("pointercancel", stop);
  listen("pointermove", (event) => {
    const [from, to] = covered(event);
    Object.assign(byId("brush"), { hidden: to - from < DRAG_PIXELS, style: `left:${from}px;width:${to - from}px` });
  });
  listen("pointerup", (event) => {
    stop();
    const [from, to] = covered(event);
    if (to - from < DRAG_PIXELS) select(axis.nearestStep(axis.position(from)));
    else zoom(axis.position(from), axis.position(to));
  });
}

function pressKey(event) {
  const step = { ArrowLeft: selected - 1, ArrowRight: selected + 1, Home: 0, End: lastStep }[event.key];
  if (step === undefined || event.altKey || event.ctrlKey || event.metaKey || event.target === byId("filter")) return;
  event.preventDefault();
  select(step);
}

/** The step that the address names, else the first thing that went wrong, else the first that the reader would look at. */
function firstSelection() {
  const named = /^#step=(\d+)$/.exec(location.hash);
  if (named) return named[1] - 1;
  if (troubledSteps.length) return troubledSteps.reduce((a, b) => Math.min(a, b));
  return (
    rejections[0]?.answered ??
    Math.max(
      0,
      run.steps.findLastIndex((step) => step.trace.length > 0),
    )
  );
}

const on = (id, type, answer) => byId(id).addEventListener(type, answer);
on("sheet", "pointerdown", startPointing);
on("back", "click", () => select(selected - 1));
on("on", "click", () => select(selected + 1));
on("slider", "input", (event) => select(Number(event.target.value)));
on("zoom-in", "click", () => zoomBy(1 / 2));
on("zoom-out", "click", () => zoomBy(2));
on("zoom-all", "click", () => zoom(0, 1));
on("filter", "input", drawTimeline);
on("steady", "change", drawTimeline);
on("scale", "change", () => {
  axis.layOut(byId("scale").checked);
  zoom(0, 1);
});
addEventListener("keydown", pressKey);
addEventListener("resize", drawTimeline);
addEventListener("hashchange", () => select(firstSelection()));

byId("slider").max = Math.max(0, lastStep);
if (lastStep < 0) fill(byId("what"), ["No step was played."]);
axis.layOut(byId("scale").checked);
drawHeading();
drawProblems(select);
drawScenario(select);
drawTimeline();
select(firstSelection());
