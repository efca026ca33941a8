// Finds the steps of a rejected request, among them the one at which its client undid the prediction.

const rejections = run.requests.filter((request) => request.rejection !== null);

/** For each step of a client, how far it moved each attribute, and by how many it changed each name's bars. */
function clientChanges() {
  const changes = new Map();
  const add = (step, key, amount) => {
    if (!changes.has(step)) changes.set(step, new Map());
    changes.get(step).set(key, (changes.get(step).get(key) ?? 0) + amount);
  };
  for (const curve of run.curves.filter(({ side }) => side !== SERVER)) {
    curve.points.forEach(([step, value], place) => {
      const before = curve.points[place - 1]?.[1];
      if (value && before) add(step, curve, value[1] - before[1]);
    });
  }
  for (const { actor, kind, name, count, from, to } of run.bars.filter(({ side }) => side !== SERVER)) {
    add(from, `${actor} ${kind} ${name}`, count);
    add(to, `${actor} ${kind} ${name}`, -count);
  }
  return changes;
}

const changesAt = rejections.length ? clientChanges() : new Map();

/** How much of one step another reverses. An exact reversal counts double, since regeneration can mimic a loose one. */
function reversal(earlier, later) {
  let score = 0;
  for (const [key, amount] of changesAt.get(earlier) ?? []) {
    const back = changesAt.get(later)?.get(key) ?? 0;
    if (amount * back < 0) score += Math.abs(amount + back) <= 1e-4 * Math.abs(amount) ? 2 : 1;
  }
  return score;
}

/** The update that reverses most of a prediction. It comes before the answer if an earlier update tells the cause. */
function undoStep({ client, sent, answered }) {
  const updateTitle = `${run.clients[client]} takes the update`;
  let [best, bestScore] = [null, 0];
  for (let step = answered ?? lastStep; step > sent; step--) {
    const { side, title } = run.steps[step];
    const score = side === client && title?.startsWith(updateTitle) ? reversal(sent, step) : 0;
    if (score > bestScore) [best, bestScore] = [step, score];
  }
  return best;
}

/** A rejected request's steps in their order, each as `[word, step]`. */
function stagesOf(request) {
  const { sent, served, answered } = request;
  const stages = Object.entries({ sent, undone: undoStep(request), rejected: served, heard: answered });
  return stages.filter(([, step]) => step !== null).sort((a, b) => a[1] - b[1]);
}

/** The rejected requests that have a stage at a step. */
function rejectionsAt(step) {
  const open = rejections.filter(({ sent, answered }) => sent <= step && step <= (answered ?? lastStep));
  return open.filter((request) => stagesOf(request).some(([, own]) => own === step));
}
