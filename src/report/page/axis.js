// Where each step is across the page. A position runs from 0 to 1 over the whole run.

const MARGIN = 0.02;
/** The room that a step gets when it takes no time, and the most that all of those get together. */
const [STEP_ROOM, MOST_STILL] = [0.025, 0.5];
const TICK_PIXELS = 64;
const LETTER_WIDTH = 6.3;
const NARROWEST = 1e-7;

const times = run.steps.map((step) => Number(step.time));
const duration = times.at(-1) ?? 0;

const axis = {
  positions: [],
  /** The part that is shown, and its width in pixels. */
  left: 0,
  right: 1,
  width: 1,

  /** Unless `toScale`, steps of one instant are set apart: most findings happen with no time passing. */
  layOut(toScale) {
    const isStill = (step) => times[step] === (times[step - 1] ?? 0);
    const still = times.filter((_, step) => isStill(step)).length;
    const share = duration === 0 ? 1 : toScale ? 0 : Math.min(MOST_STILL, still * STEP_ROOM);
    let passed = 0;
    this.positions = times.map((time, step) => {
      passed += isStill(step);
      const position = (share * (passed - 1)) / (still - 1 || 1) + ((1 - share) * time) / (duration || 1);
      return MARGIN + Math.max(0, position) * (1 - 3 * MARGIN);
    });
  },

  show(left, right) {
    const span = clamp(right - left, NARROWEST, 1);
    this.left = clamp(left, 0, 1 - span);
    this.right = this.left + span;
  },

  pixel(position) {
    return ((position - this.left) / (this.right - this.left)) * this.width;
  },

  position(pixel) {
    return this.left + (pixel / this.width) * (this.right - this.left);
  },

  /** A step's pixel, kept near the page. No step means the end of the run. */
  x(step) {
    return clamp(Math.round(this.pixel(this.positions[step] ?? 1)), -10, this.width);
  },

  isShown(step) {
    return this.left <= this.positions[step] && this.positions[step] <= this.right;
  },

  /** The distinct pixels of those of the steps that are shown. */
  pixelsOf(steps) {
    return [...new Set(steps.filter((step) => this.isShown(step)).map((step) => this.x(step)))];
  },

  /** The step whose values are drawn at a pixel, which is the last one at or before it. */
  stepAt(pixel) {
    return Math.max(0, firstWhere(this.positions, (own) => Math.round(this.pixel(own)) > pixel) - 1);
  },

  /** Where the clock first shows a time. */
  positionOf(time) {
    const step = Math.min(
      lastStep,
      firstWhere(times, (own) => own >= time),
    );
    if (step === 0) return this.positions[0];
    const part = (time - times[step - 1]) / (times[step] - times[step - 1]);
    return this.positions[step - 1] + part * (this.positions[step] - this.positions[step - 1]);
  },

  timeAt(position) {
    const step = firstWhere(this.positions, (own) => own > position);
    if (step === 0 || step > lastStep) return step === 0 ? 0 : duration;
    const part = (position - this.positions[step - 1]) / (this.positions[step] - this.positions[step - 1]);
    return times[step - 1] + part * (times[step] - times[step - 1]);
  },

  /** Round times in the part that is shown. */
  roundTimes() {
    const [first, last] = [this.timeAt(this.left), this.timeAt(this.right)];
    if (first === last) return [first];
    const least = Math.max(1e-6, ((last - first) * TICK_PIXELS * 1.5) / this.width);
    const gap = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(least))).find((it) => it >= least);
    const nth = (_, more) => Number(((Math.ceil(first / gap) + more) * gap).toFixed(6));
    return Array.from({ length: this.width / TICK_PIXELS + 1 }, nth).filter((time) => time <= last);
  },

  /** The times to label, as far as there is room: first the instants that are set apart, then round ones. */
  ticks() {
    const instants = this.stillStretches().filter(({ from, to }) => to - from > LETTER_WIDTH);
    const ticks = [];
    for (const time of [...instants.map((instant) => instant.time), ...this.roundTimes()]) {
      const [x, text] = [Math.max(0, Math.round(this.pixel(this.positionOf(time)))), `${time} s`];
      const end = x + (text.length + 2) * LETTER_WIDTH;
      if (ticks.every((tick) => end < tick.x || tick.end < x)) ticks.push({ x, end, text });
    }
    return ticks;
  },

  /** The stretches, in pixels, over which the clock stands still. */
  stillStretches() {
    const instants = [...groupBy(times.keys(), (step) => times[step])];
    const stretches = instants.map(([time, steps]) => ({ time, from: this.x(steps[0]), to: this.x(steps.at(-1)) }));
    return stretches.filter(({ from, to }) => to > Math.max(0, from + 2));
  },
};
