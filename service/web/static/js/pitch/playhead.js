// Which moment of a match is on screen.
//
// Positions reach the store a second at a time, so "live" runs a little behind the newest one, at the pace that the
// feed has kept lately. It speeds up or slows down gently to hold that distance, and skips when it cannot keep up.

const LAG_S = 1.6; // of wall time
const PACE_WINDOW_S = 6;
const MAX_PACE = 60;
const SKIP_EVERY_S = 1.5;
const LONGEST_STEP_S = 0.5; // a tab in the background gets no refreshes, and should not play on unseen

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export class Playhead {
  /** `live`, `playing` or `paused`. */
  mode = "paused";
  period = null;
  clock = 0;
  speed = 1;
  /** `{ period, start, end }` while a clip is playing. */
  clip = null;
  /** What is stored: `{ start_clock, end_clock }` by period, in order. */
  periods = {};
  /** Whether the match is over, so that nothing more will be stored. */
  final = false;

  #now = 0;
  #arrivals = [];
  #lag = LAG_S;
  #skippedAt = -Infinity;

  get span() {
    return this.periods[this.period];
  }

  /** Seconds of play for each second of wall time. */
  get pace() {
    if (this.mode !== "live") return this.speed;
    if (this.#arrivals.length < 3) return 1;
    const [first, last] = [this.#arrivals[1], this.#arrivals.at(-1)]; // the first was not seen to arrive
    const pace = (last.stored - first.stored) / Math.max(last.at - first.at, 0.25);
    return Math.abs(pace - 1) < 0.25 ? 1 : Math.min(pace, MAX_PACE);
  }

  /** Learns from a match's overview what is stored. */
  update({ periods, status }) {
    Object.assign(this, { periods, final: status !== "live" });
    const stored = Object.values(periods).reduce((sum, span) => sum + span.end_clock - span.start_clock, 0);
    if (stored === this.#arrivals.at(-1)?.stored) return;
    this.#arrivals = [...this.#arrivals.filter(({ at }) => at > this.#now - PACE_WINDOW_S), { at: this.#now, stored }];
  }

  goLive() {
    Object.assign(this, { mode: "live", clip: null, period: null });
  }

  seek(period, clock) {
    const span = this.periods[period];
    if (!span) return;
    Object.assign(this, { period, clock: clamp(clock, span.start_clock, span.end_clock), clip: null });
    if (this.mode === "live") this.mode = "playing";
  }

  playClip(clip) {
    this.seek(clip.period, clip.start);
    Object.assign(this, { mode: "playing", clip });
  }

  toggle() {
    if (this.mode !== "paused") this.mode = "paused";
    else if (this.clip && this.clock >= Math.min(this.clip.end, this.span.end_clock)) this.playClip(this.clip);
    else this.mode = "playing";
  }

  /** Moves on by `elapsed` seconds of wall time. Unless `loaded`, it waits for positions, but may still skip. */
  advance(elapsed, loaded) {
    this.#now += elapsed;
    if (this.mode === "live") this.#chase(loaded ? elapsed : 0);
    else if (this.mode === "playing" && loaded) this.#play(Math.min(elapsed, LONGEST_STEP_S));
  }

  #play(elapsed) {
    this.clock = Math.min(this.clock + elapsed * this.speed, this.span.end_clock, this.clip?.end ?? Infinity);
    const next = Object.keys(this.periods)[Object.keys(this.periods).indexOf(this.period) + 1];
    if (this.clip && this.clock >= this.clip.end) this.mode = "paused";
    else if (this.clock < this.span.end_clock) return;
    else if (next && !this.clip) this.seek(next, 0);
    else if (next || this.final) this.mode = "paused";
    else if (!this.clip) this.mode = "live";
  }

  #chase(elapsed) {
    const period = Object.keys(this.periods).at(-1);
    if (!period) return;
    const { start_clock: first, end_clock: newest } = this.periods[period];
    const wanted = LAG_S * Math.max(this.pace, 1);
    const lost = newest - this.clock > 3 * wanted && this.#now - this.#skippedAt > SKIP_EVERY_S;
    if (period !== this.period || lost) {
      Object.assign(this, { period, clock: Math.max(first, newest - wanted) });
      [this.#lag, this.#skippedAt] = [wanted, this.#now];
    }
    this.#lag += (newest - this.clock - this.#lag) * Math.min(elapsed / 2, 1);
    const nudge = clamp(0.3 * (this.#lag / wanted - 1), -0.2, 0.3);
    this.clock = Math.min(this.clock + elapsed * this.pace * (1 + nudge), newest);
    if (this.final && this.clock === newest) this.mode = "paused";
  }
}
