// Sorts the data of timeline.rs into groups (an actor), bands (one thing of it) and rows (that thing on one side).

const run = JSON.parse(document.getElementById("data").textContent);
const lastStep = run.steps.length - 1;
const SERVER = null;
const KINDS = ["value", "effect", "ability", "montage", "tag"];

const sideName = (side) => (side === SERVER ? "server" : `client ${run.clients[side]}`);
const actorName = (number) => run.actors[number]?.name ?? `#${number}`;

/** The first place in a sorted list at which `isPast` holds, or its length. */
function firstWhere(list, isPast) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(list[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

function groupBy(list, keyOf) {
  const groups = new Map();
  for (const item of list) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Gives each bar the first lane that is free, and says how many lanes that takes. */
function assignLanes(bars) {
  const lastInLane = [];
  for (const bar of bars) {
    const free = lastInLane.findIndex((last) => last.to !== null && last.to <= bar.from);
    if (free >= 0) lastInLane[free].next = bar;
    bar.lane = free < 0 ? lastInLane.length : free;
    lastInLane[bar.lane] = bar;
  }
  return Math.max(1, lastInLane.length);
}

function barRow(side, bars) {
  return { side, bars, lanes: assignLanes(bars) };
}

/** One attribute on every side, drawn to one scale. */
function valueBand(curves, isAmbiguous) {
  const values = curves.flatMap((curve) => curve.points.flatMap(([, value]) => value ?? []));
  const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  const full = curves[0].name;
  const rows = curves.map(({ side, points }) => ({ side, points }));
  return {
    kind: "value",
    name: isAmbiguous(full) ? full : shortName(full),
    full,
    low,
    high,
    steady: low === high,
    rows,
  };
}

const shortName = (full) => full.slice(full.indexOf(".") + 1);

/** The server always has a row, so that what only a client predicted shows against an empty one. */
function barBand(bars) {
  const sides = new Map([[SERVER, []], ...groupBy(bars, (bar) => bar.side)]);
  const { kind, name } = bars[0];
  return { kind, name, full: name, rows: [...sides].map(([side, own]) => barRow(side, own)) };
}

function actorGroups() {
  const [curves, bars] = [run.curves, run.bars].map((list) => groupBy(list, (item) => item.actor));
  const namesakes = groupBy(new Set(run.curves.map((curve) => curve.name)), shortName);
  const isAmbiguous = (full) => namesakes.get(shortName(full)).length > 1;
  return run.actors.map((actor, number) => {
    const values = groupBy(curves.get(number) ?? [], (curve) => curve.name).values();
    const lasting = groupBy(bars.get(number) ?? [], (bar) => `${bar.kind} ${bar.name}`).values();
    const bands = [...[...values].map((own) => valueBand(own, isAmbiguous)), ...[...lasting].map(barBand)];
    bands.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind));
    bands.forEach((band) => band.rows.sort((a, b) => (a.side ?? -1) - (b.side ?? -1)));
    const despawned = actor.despawned === null ? null : `despawned at ${run.steps[actor.despawned].time} s`;
    return { name: actor.name, note: [actor.archetype, despawned].filter(Boolean).join(", "), actor, bands };
  });
}

function requestGroups() {
  const bands = [...groupBy(run.requests, (request) => request.client)].map(([client, requests]) => {
    const bars = requests.map((request) => ({ ...request, kind: "request", from: request.sent, to: request.answered }));
    return { kind: "request", name: "requests", full: sideName(client), rows: [barRow(client, bars)] };
  });
  return bands.length
    ? [{ name: "Network", note: "from sending to answer, with a notch where the server ran it", bands }]
    : [];
}

const groups = [...requestGroups(), ...actorGroups()];

/** An attribute's `[base, current]` after a step, if the actor has it then. */
function valueAt(points, step) {
  return points[firstWhere(points, ([from]) => from > step) - 1]?.[1] ?? null;
}

function barsAt(bars, step) {
  return bars.filter(({ from, to }) => from === step || (from < step && (to === null || step < to)));
}
