// The parts of the page around the rows: the heading, the problems, the ruler, the scenario and the trace.

/** More than this many in one list make the page slow, and tell nobody more. */
const MOST_PROBLEMS = 200;
/** More lines than this down the timeline would hide it. */
const MOST_MARKS = 20;
/** A wrapped line of the trace is indented by at most this many letters, so that a deep one keeps some room. */
const MOST_INDENT = 12;

function drawHeading() {
  document.title = `${run.title} – gas report`;
  fill(byId("title"), [run.title]);
  fill(byId("verdict"), [failures.length ? "failed" : "passed"]).classList.toggle("failed", failures.length > 0);
  const network = run.clients.length ? [counted(run.requests.length, "request"), `${rejections.length} rejected`] : [];
  fill(byId("summary"), [
    [`${run.steps.at(-1)?.time ?? 0} s`, counted(run.actors.length, "actor"), ...network].join(" · "),
  ]);
}

function drawProblems(selectProblem) {
  const note = (text) => html("li", {}, html("button", { disabled: "" }, text));
  const items = run.problems.slice(0, MOST_PROBLEMS).map((problem) => {
    const { line, step, text, fails } = problem;
    const parts = [html("b", {}, `Line ${line.number}`), html("code", {}, line.text), html("span", {}, text)];
    const button = html("button", step === null ? { disabled: "" } : {}, ...parts);
    button.addEventListener("click", () => selectProblem(problem));
    return html("li", { class: fails ? "fails" : "" }, button);
  });
  const hidden = run.problems.length - items.length;
  if (hidden > 0) items.push(note(`And ${hidden} more, which gas run lists.`));
  if (run.cutAtLine !== null)
    items.unshift(note(`The run is too long to draw whole. The page stops at line ${run.cutAtLine}.`));
  fill(byId("problems"), items);
}

function drawScenario(select) {
  const failing = new Set(failures.map((problem) => problem.line.number));
  const lines = run.lines.map(({ number, text, remark }, place) => {
    const words = html("span", {}, text, remark && html("span", { class: "remark" }, ` ${remark}`));
    const attributes = { class: failing.has(number) ? "fails" : "", tabindex: -1 };
    const button = html("button", attributes, html("span", { class: "number" }, number), words);
    button.addEventListener("click", () =>
      select(
        Math.min(
          lastStep,
          firstWhere(run.steps, (step) => step.line >= place),
        ),
      ),
    );
    return button;
  });
  fill(byId("lines"), lines);
}

function drawRuler() {
  const ticks = axis.ticks();
  const stepTicks = (isClient) => {
    const steps = [...run.steps.keys()].filter((step) => (run.steps[step].side !== SERVER) === isClient);
    const d = axis
      .pixelsOf(steps)
      .map((x) => `M${x + 0.5} ${isClient ? 28 : 21}v6`)
      .join("");
    return svg("path", { class: isClient ? "ticks client" : "ticks", d });
  };
  const labels = ticks.map(({ x, text }) => svg("text", { x, y: 15 }, text));
  const still = ({ from, to }) => svg("rect", { class: "still", x: from, y: 20, width: to - from + 1, height: 14 });
  fill(byId("ruler"), [...axis.stillStretches().map(still), ...labels, stepTicks(false), stepTicks(true)]);

  const mark = (kind, x) => html("div", { class: kind, style: `left:${x}px` });
  const marksAt = (kind, steps) => {
    const pixels = axis.pixelsOf(steps);
    return pixels.length > MOST_MARKS ? [] : pixels.map((x) => mark(kind, x));
  };
  const heard = rejections.map((request) => request.answered ?? request.served);
  fill(byId("marks"), [
    ...ticks.map(({ x }) => mark("grid", x)),
    ...marksAt("rejection", heard),
    ...marksAt("failure", troubledSteps),
  ]);
}

function traceLine([depth, text]) {
  const style = `--indent:${Math.min(2 * depth + 4, MOST_INDENT)}ch`;
  return html("div", { class: "entry", style }, "  ".repeat(depth) + text);
}

/** Says why a request was rejected, with a button for each of its steps, since they can be far apart. */
function rejectionNote(request, place, select) {
  const buttons = stagesOf(request).map(([word, step]) => {
    const attributes = step === place ? { "aria-current": "step" } : {};
    const button = html("button", attributes, `${word} ${run.steps[step].time} s`);
    button.addEventListener("click", () => select(step));
    return button;
  });
  const words = `Request ${request.key} of ${run.clients[request.client]} is rejected: ${request.rejection}`;
  return html("div", { class: "stages" }, html("div", {}, words), ...buttons);
}

function drawStep(place, select) {
  const step = run.steps[place];
  const side = run.clients.length ? [sideName(step.side)] : [];
  fill(byId("where"), [[`Step ${place + 1} of ${run.steps.length}`, `${step.time} s`, ...side].join(" · ")]);
  fill(byId("what"), [step.title ?? run.lines[step.line].text]);
  const problems = (problemsAt.get(place) ?? []).map(({ text }) => html("div", { class: "problem" }, text));
  const isEmpty = problems.length + step.trace.length === 0;
  const nothing = isEmpty ? html("div", { class: "nothing" }, "The trace of this step is empty.") : null;
  const notes = rejectionsAt(place).map((request) => rejectionNote(request, place, select));
  const hadFocus = byId("trace").contains(document.activeElement);
  fill(byId("trace"), [...problems, ...step.trace.map(traceLine), nothing, ...notes]).scrollTop = 0;
  // The focus would be lost with the button that held it.
  if (hadFocus) byId("trace").focus({ preventScroll: true });
  byId("slider").value = place;

  byId("lines").querySelector("[aria-current]")?.removeAttribute("aria-current");
  const line = byId("lines").children[step.line];
  line.setAttribute("aria-current", "step");
  scrollWithin(byId("script"), line);
}
