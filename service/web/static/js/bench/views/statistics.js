// The teams side by side.

import { h } from "../../lib/dom.js";
import { SIDES, duration, number, percent } from "../../lib/format.js";
import { teamName } from "../../lib/team.js";
import { footnote, meter } from "./parts.js";

const metres = (value) => number(value, 0, "m");

const GROUPS = {
  "On the ball": [
    ["possession_share", "Possession", percent],
    ["field_tilt", "Field tilt", percent],
    ["chances", "Chances", number],
    ["passes", "Passes", number],
    ["pass_completion", "Pass completion", percent],
  ],
  "Shape and effort": [
    ["defensive_line_m", "Defensive line", metres],
    ["length_m", "Team length", metres],
    ["width_m", "Team width", metres],
    ["time_to_regain_s", "Time to regain", (value) => number(value, 1, "s")],
    ["distance_m", "Distance", (value) => number(value / 1000, 1, "km")],
    ["sprints", "Sprints", number],
  ],
};

export const statistics = {
  label: "Stats",
  load: (read, span) => read("statistics", { span }),
  draw({ teams, playing_time }, { match }) {
    const known = ([key]) => SIDES.some((side) => teams[side][key] != null);
    const missing = Object.values(GROUPS)
      .flat()
      .filter((row) => !known(row));
    const group = ([title, rows]) =>
      rows.some(known) && [h("h3", {}, title), rows.filter(known).map((row) => comparison(teams, ...row))];
    return [
      h(
        "div.versus",
        {},
        SIDES.map((side) => teamName(match, side)),
      ),
      Object.entries(GROUPS).map(group),
      playingTime(playing_time),
      missing.length > 0 &&
        footnote(`No data in this feed for: ${missing.map(([, name]) => name.toLowerCase()).join(", ")}.`),
    ];
  },
};

function comparison(teams, key, name, format) {
  const [home, away] = SIDES.map((side) => teams[side][key]);
  const value = (figure) => h("b", {}, figure == null ? "–" : format(figure));
  const bar = (side, figure) => h(`i.${side}`, { style: { "--share": (figure ?? 0) / (home + away || 1) } });
  return h(
    "div.stat",
    {},
    value(home),
    h("span", {}, name),
    value(away),
    h("div.split", {}, bar("home", home), bar("away", away)),
  );
}

function playingTime({ in_play_s, total_s }) {
  if (!total_s) return null;
  return [
    h("h3", {}, "Effective playing time"),
    meter(`${duration(in_play_s)} of ${duration(total_s)}`, percent(in_play_s / total_s), in_play_s / total_s),
  ];
}
