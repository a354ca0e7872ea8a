// The match from left to right: each team's threat, stoppages, restarts and incidents. Drag on it to scrub.

import { fill, h, s } from "../lib/dom.js";
import { PERIODS, SIDES, kindLabel, matchClock } from "../lib/format.js";

const BAR_PX = 4;
const FULL_THREAT = 0.35;
const GROWTH_S = 300; // a running period's axis grows in steps, so that it does not creep
const KEY_STEPS = { ArrowLeft: -5, ArrowRight: 5, PageDown: -60, PageUp: 60 };
const MARKS = { goal: "G", penalty_kick: "P", corner_kick: "C", free_kick: "F" };

export class Timeline {
  #axes = new Map();
  #cursor = h("div.cursor");

  constructor(element, playhead, onIncident) {
    Object.assign(this, { element, playhead, onIncident });
    this.tracks = h("div.tracks");
    element.append(this.tracks, this.#cursor);
    element.addEventListener("pointerdown", (event) => {
      if (event.target.closest(".mark")) return;
      element.setPointerCapture(event.pointerId);
      this.#scrub(event);
    });
    element.addEventListener(
      "pointermove",
      (event) => element.hasPointerCapture(event.pointerId) && this.#scrub(event),
    );
    element.addEventListener("keydown", (event) => {
      if (!(event.key in KEY_STEPS)) return;
      event.preventDefault();
      playhead.seek(playhead.period, playhead.clock + KEY_STEPS[event.key]);
    });
  }

  draw(record) {
    const { periods, status, period: current } = record.overview;
    let total = 0;
    this.#axes.clear();
    for (const [period, { start_clock: start, end_clock: end }] of Object.entries(periods)) {
      const running = status === "live" && period === current;
      const length = running ? Math.ceil((end - start + 1) / GROWTH_S) * GROWTH_S : Math.max(end - start, 1);
      this.#axes.set(period, { period, start, end, length, offset: total });
      total += length;
    }
    this.total = total;
    const secondsPerPixel = total / Math.max(this.element.clientWidth, 1);
    fill(
      this.tracks,
      [...this.#axes.values()].map((axis) => this.#track(axis, record, secondsPerPixel)),
    );
  }

  moveCursor() {
    const axis = this.#axes.get(this.playhead.period);
    this.#cursor.hidden = !axis;
    if (!axis) return;
    const share = (axis.offset + this.playhead.clock - axis.start) / this.total;
    this.#cursor.style.left = `${(share * 100).toFixed(2)}%`;
    this.element.ariaValueNow = Math.round(share * 100);
    this.element.ariaValueText = matchClock(this.playhead);
  }

  #scrub({ clientX }) {
    const { left, width } = this.element.getBoundingClientRect();
    const seconds = Math.max((clientX - left) / width, 0) * this.total;
    const axis = [...this.#axes.values()].findLast(({ offset }) => offset <= seconds);
    if (axis) this.playhead.seek(axis.period, axis.start + seconds - axis.offset);
  }

  #track(axis, record, secondsPerPixel) {
    const { period, start, end, length } = axis;
    const here = (event) => event.period === period;
    const left = (clock) => ({ left: `${((clock - start) / length) * 100}%` });
    const phases = record.phases.filter(here);
    const stopped = phases.filter((phase) => !phase.in_play).map((one) => `M${one.clock} 0h4.05v1H${one.clock}z`);
    const restarts = record.restarts.filter(here).map(({ clock }) => `M${clock} 0v1`);
    const strip = (name, top, height, ...paths) =>
      s(`svg.${name}`, { viewBox: `${start} ${top} ${length} ${height}`, preserveAspectRatio: "none" }, paths);

    const mark = (incident) => {
      const { lead } = incident;
      const label = `${matchClock(lead)} ${kindLabel(lead.kind)}${lead.team ? `, ${record.match[lead.team].name}` : ""}`;
      const attributes = { title: label, "aria-label": label, style: left(lead.clock) };
      return h(
        `button.mark.${lead.kind}.${lead.team ?? ""}`,
        { ...attributes, onclick: () => this.onIncident(incident) },
        MARKS[lead.kind],
      );
    };
    const label = (clock) => h("span.minute", { style: left(clock) }, `${PERIODS[period].minute + clock / 60}′`);

    return h(
      "div.track",
      { style: { "flex-grow": length } },
      strip("threat", -1, 2, ...SIDES.map((side) => threatBars(phases, side, secondsPerPixel * BAR_PX))),
      strip(
        "phases",
        0,
        1,
        s("path.in-play", { d: `M${start} 0H${end}v1H${start}z` }),
        s("path.stopped", { d: stopped.join("") }),
        s("path.restarts", { d: restarts.join("") }),
      ),
      minutes(axis, secondsPerPixel).map(label),
      record.incidents
        .all()
        .filter(({ lead }) => here(lead))
        .map(mark),
    );
  }
}

/** Home rises from the middle and away hangs from it, on a curve that keeps a half-chance visible beside a goal. */
function threatBars(phases, side, seconds) {
  const width = Math.ceil(seconds / 4) * 4;
  const peaks = [];
  for (const { clock, threat } of phases) {
    const bar = Math.floor(clock / width);
    peaks[bar] = Math.max(peaks[bar] ?? 0, threat[side] ?? 0);
  }
  const height = (peak) => ((side === "home" ? -1 : 1) * Math.min(peak / FULL_THREAT, 1) ** 0.7).toFixed(2);
  const bars = peaks.map((peak, bar) => `M${bar * width} 0v${height(peak)}h${width * 0.8}V0z`);
  return s(`path.bars.${side}`, { d: bars.join("") });
}

function minutes({ start, length }, secondsPerPixel) {
  const step = [60, 300, 900].find((seconds) => seconds / secondsPerPixel > 55) ?? 1800;
  const labelled = [];
  for (let clock = Math.ceil(start / step) * step; clock < start + length - 35 * secondsPerPixel; clock += step) {
    labelled.push(clock);
  }
  return labelled;
}
