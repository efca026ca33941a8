// Holds what is selected and shown, and answers the reader.

/** The groups after these start folded, so that a crowd opens quickly. */
const OPEN_GROUPS = 12;
const DRAG_PIXELS = 6;
/** The address waits this long for the selection to rest, since browsers limit how often it may change. */
const ADDRESS_DELAY_MILLISECONDS = 150;

let selected = 0;
let addressTimer;
/** For each group that is drawn, what brings its labels up to a step. */
const updaters = new Map();
const folded = new Set(groups.slice(OPEN_GROUPS));

/** Selects a step, and leaves the zoom as it is. */
function selectInPlace(step) {
  if (lastStep < 0) return;
  selected = clamp(step, 0, lastStep);
  drawStep(selected, select);
  showSelection();
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", `#step=${selected + 1}`), ADDRESS_DELAY_MILLISECONDS);
}

/** Selects a step, and moves the timeline if the step is out of view. */
function select(step) {
  selectInPlace(step);
  if (lastStep >= 0 && !axis.isShown(selected)) zoomBy(1);
}

/** Selects a problem's step, then unfolds its actor and scrolls to the row that it names. */
function selectProblem(problem) {
  if (lastStep < 0) return;
  // A problem has no step if the drawing stops before it.
  select(problem.step ?? lastStep);
  const { group, band } = subjectOf({ ...problem, step: selected });
  if (!group) return;
  folded.delete(group);
  byId("filter").value = "";
  drawTimeline();
  const element = byId("groups").children[groups.indexOf(group)];
  const named = [...element.querySelectorAll(".band")].find((own) => own.dataset.name === band?.name);
  for (const node of [element, named ?? element]) scrollWithin(byId("timeline"), node, byId("ruler").clientHeight + 1);
}

function showSelection() {
  byId("cursor").hidden = !axis.isShown(selected);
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
  const focused = document.activeElement.closest("details")?.dataset.name;
  const { children } = fill(byId("groups"), groups.map(drawGroup));
  // A key that moves the timeline redraws the heading that has the focus.
  [...children].find((own) => own.dataset.name === focused)?.firstChild.focus({ preventScroll: true });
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

/** Zooms to a stretch of pixels. A selection outside it moves in, so that the labels tell of what is in view. */
function zoomToPixels(from, to) {
  zoom(axis.position(from), axis.position(to));
  if (axis.isShown(selected)) return;
  const first = firstWhere(axis.positions, (position) => position >= axis.left);
  selectInPlace(axis.isShown(first) ? first : first - 1);
}

/** A click selects the step that is drawn there, and a drag zooms to what it covers. */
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
    if (to - from < DRAG_PIXELS) selectInPlace(Number(down.target.dataset.step ?? axis.stepAt(from)));
    else zoomToPixels(from, to);
  });
}

function pressKey(event) {
  const step = { ArrowLeft: selected - 1, ArrowRight: selected + 1, Home: 0, End: lastStep }[event.key];
  if (step === undefined || event.altKey || event.ctrlKey || event.metaKey || event.target === byId("filter")) return;
  event.preventDefault();
  select(step);
}

/** Selects the step that the address names, else the first problem, rejection, or the last step with a trace. */
function selectFromAddress() {
  const named = /^#step=(\d+)$/.exec(location.hash);
  const problem = named ? problemsAt.get(named[1] - 1)?.[0] : firstProblem();
  if (problem) selectProblem(problem);
  else if (named) select(named[1] - 1);
  else if (rejections.length) select(undoStep(rejections[0]) ?? rejections[0].served);
  else select(run.steps.findLastIndex((step) => step.trace.length > 0));
  // An address with no step stays so, since a page that is written again should open at its own first problem.
  if (!named) clearTimeout(addressTimer);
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
addEventListener("hashchange", selectFromAddress);

byId("slider").max = Math.max(0, lastStep);
if (lastStep < 0) fill(byId("what"), ["No step was played."]);
byId("sheet").style.setProperty("--gutter", `${scaleWidth()}px`);
axis.layOut(byId("scale").checked);
drawHeading();
drawProblems(selectProblem);
drawScenario(select);
drawTimeline();
selectFromAddress();
