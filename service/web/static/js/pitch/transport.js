// The buttons under a pitch: pause, skip, speed and the way back to live.

import { fill, h, s, setText } from "../lib/dom.js";
import { matchClock } from "../lib/format.js";

const SKIP_S = 10;
const SPEEDS = [1, 2, 4, 0.5];
const ICONS = { Play: "M8 5v14l11-7z", Pause: "M6 5h4v14H6zM14 5h4v14h-4z" };

/** Fills `bar`, and returns a function that brings it up to date. `more` goes at its far end. */
export function transport(bar, playhead, ...more) {
  const button = (name, onclick, label) => h(`button.button.${name}`, { type: "button", onclick }, label);
  const skip = (seconds) => () => playhead.seek(playhead.period, playhead.clock + seconds);
  const changeSpeed = () => (playhead.speed = SPEEDS[(SPEEDS.indexOf(playhead.speed) + 1) % SPEEDS.length]);

  const toggle = button("toggle", () => playhead.period && playhead.toggle());
  const speed = button("speed", changeSpeed);
  const clock = h("span.shown-clock");
  const [back, forward] = [button("skip", skip(-SKIP_S), `−${SKIP_S} s`), button("skip", skip(SKIP_S), `+${SKIP_S} s`)];
  bar.replaceChildren(toggle, back, forward, speed, clock, ...more);

  return () => {
    const action = playhead.mode === "paused" ? "Play" : "Pause";
    if (toggle.ariaLabel !== action) {
      toggle.ariaLabel = action;
      fill(toggle, s("svg", { viewBox: "0 0 24 24" }, s("path", { d: ICONS[action] })));
    }
    speed.disabled = forward.disabled = playhead.mode === "live";
    setText(speed, `${playhead.mode === "live" ? Math.round(playhead.pace) : playhead.speed}×`);
    setText(clock, playhead.period ? matchClock(playhead) : "");
  };
}
