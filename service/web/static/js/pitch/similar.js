// The plays most like an incident's, each with its ball path.

import { get, matchPath } from "../lib/api.js";
import { empty, fill, h, s } from "../lib/dom.js";
import { kindLabel, matchClock, number } from "../lib/format.js";
import { markings, pitchSvg } from "./markings.js";

const SHOWN = 6;
const STILL_RUNNING = 409;
const RETRY_MS = 2000;
const STANDARD_PITCH = { pitch_length: 105, pitch_width: 68 };

/** A list that fills itself in. `onPlay` takes the clip of a play from the same match. */
export function similarPlays(match, highlight, onPlay) {
  const list = h("div.similar");
  const card = (play) => {
    const here = play.match_id === match.id;
    const clip = { period: play.period, start: play.start_clock, end: play.end_clock };
    return h(
      here ? "button.play-card" : "div.play-card",
      { title: play.fixture, onclick: here && (() => onPlay(clip)) },
      ballPath(play),
      h("strong", {}, `${kindLabel(play.kind)} · ${matchClock(play)}`),
      h("span", {}, `${number(play.distance_m, 0, "m")} apart · ${here ? "this match" : play.fixture}`),
    );
  };
  const load = async () => {
    try {
      const { plays } = await get(`${matchPath(match.id)}/similar-plays`, { seq: highlight.seq, limit: SHOWN });
      fill(list, plays.length ? plays.map(card) : empty("No similar plays yet", "There is no other of this kind."));
    } catch (error) {
      fill(list, empty("No similar plays", error.message));
      if (error.status === STILL_RUNNING) setTimeout(() => list.isConnected && load(), RETRY_MS);
    }
  };
  load();
  return list;
}

function ballPath({ ball: path, team }) {
  const points = path.map(([x, y]) => `${x},${-y}`);
  const [x, y] = path.at(-1);
  return pitchSvg(
    STANDARD_PITCH,
    { "aria-label": "The ball's path, attacking to the right" },
    markings(STANDARD_PITCH),
    s(`polyline.path.${team ?? ""}`, { points: points.join(" ") }),
    s("circle.ball", { cx: x, cy: -y, r: 2 }),
  );
}
