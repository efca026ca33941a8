// Works out which step and which rows a failure or a warning is about.

const failures = run.problems.filter((problem) => problem.fails);
const problemsAt = groupBy(run.problems, (problem) => problem.step);
const troubledSteps = [...problemsAt.keys()].filter((step) => step !== null);

/** The first failure, else the first warning. A failed `expect no` quotes its finding, which is the better place. */
function firstProblem() {
  const [first] = run.problems;
  return run.problems.find((other) => !other.fails && other.step !== null && first.text.includes(other.text)) ?? first;
}

/** Where a text first has a name as a whole word, or -1. */
function placeOfName(text, name) {
  const escaped = name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return text.search(new RegExp(`(?<![\\p{L}\\p{N}_-])${escaped}(?![\\p{L}\\p{N}_-])`, "u"));
}

/** The item whose name comes first in a text. A longer name wins, since it may start with a shorter one. */
function firstNamed(text, items, nameOf) {
  const named = items.map((item) => ({ item, place: placeOfName(text, nameOf(item)), length: nameOf(item).length }));
  return named.filter(({ place }) => place >= 0).sort((a, b) => a.place - b.place || b.length - a.length)[0]?.item;
}

/** The group and the band that a problem's words name, as far as they name any. */
function subjectOf({ text, line, step }) {
  const present = groups.filter(({ actor }) => actor && (actor.despawned ?? step) >= step);
  // An actor whose name is reused later has `#NUMBER` added, which the scenario's words lack.
  const writtenName = (group) => group.name.replace(/#\d+$/, "");
  const words = `${text}\n${line.text}`;
  // A finding puts "on" or "to" before its actor, which tells an actor called "a" from the word.
  const group =
    firstNamed(text, present, (own) => `on ${writtenName(own)}`) ??
    firstNamed(text, present, (own) => `to ${writtenName(own)}`) ??
    firstNamed(words, present, writtenName);
  return { group, band: firstNamed(words, group?.bands ?? [], (band) => band.name) };
}
