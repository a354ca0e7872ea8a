// The moving pitch: joins a playhead, the positions around it and the scene, once for each screen refresh.

import { h, setText } from "../lib/dom.js";
import { Playhead } from "./playhead.js";
import { Positions } from "./positions.js";
import { Scene } from "./scene.js";

const TRAIL_S = 1.2;
const BALL_ONLY_TRAIL_S = 4;

export class Viewer {
  playhead = new Playhead();
  #note = h("p.stage-note");
  #request = null;
  #drawn = null;

  /** `onFrame` is called on every refresh, with the frame that is shown or null. */
  constructor(stage, match, onFrame) {
    Object.assign(this, { onFrame, positions: new Positions(match.id), scene: new Scene(match) });
    stage.replaceChildren(...this.scene.layers, this.#note);
    let previous = performance.now();
    const refresh = (now) => {
      this.#request = requestAnimationFrame(refresh);
      this.#step(Math.max(now - previous, 0) / 1000);
      previous = now;
    };
    this.#request = requestAnimationFrame(refresh);
  }

  stop() {
    cancelAnimationFrame(this.#request);
  }

  #step(elapsed) {
    const { playhead, positions } = this;
    playhead.advance(elapsed, positions.has(playhead.period, playhead.clock));
    const { period, clock, span } = playhead;
    if (span) positions.want(period, Math.max(clock - 1, 0), clock + 3 + 2 * playhead.pace, span.end_clock);
    if (!span || positions.gone) setText(this.#note, positions.gone ?? "Waiting for the first frame");
    else if (positions.has(period, clock) && (this.#drawn?.period !== period || this.#drawn.clock !== clock)) {
      this.#draw(period, clock);
    }
    this.onFrame(this.#drawn?.frame ?? null);
  }

  #draw(period, clock) {
    const frame = this.positions.at(period, clock);
    const trail = frame?.players.size ? TRAIL_S : BALL_ONLY_TRAIL_S;
    this.scene.draw(frame, this.positions.between(period, clock - trail, clock));
    setText(this.#note, describe(frame));
    this.#drawn = { period, clock, frame };
  }
}

function describe(frame) {
  if (!frame) return "The feed has a gap here";
  if (frame.players.size) return "";
  return frame.ball ? "Ball only: no players in the feed" : "Nothing in view";
}
