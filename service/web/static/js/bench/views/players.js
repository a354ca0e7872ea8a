// Each player's distance and sprints.

import { h } from "../../lib/dom.js";
import { SIDES, findPlayer, number, shirt } from "../../lib/format.js";
import { teamName } from "../../lib/team.js";
import { footnote, needsPlayers } from "./parts.js";

export const players = {
  label: "Players",
  load: (read, span) => read("statistics", { span }),
  draw({ players }, { match }) {
    if (!players.length) return needsPlayers("running figures");
    const furthest = Math.max(...players.map(({ distance_m }) => distance_m), 1);
    const row = ({ team, id, role, tracked_s, distance_m, sprints }) =>
      h(
        "tr",
        {},
        h("th", { scope: "row" }, h("b.shirt", {}, shirt(match, team, id)), h("bdi", {}, label(match, team, id))),
        h("td.muted", {}, role),
        h("td.muted", {}, number(tracked_s / 60)),
        h("td.run", { style: { "--share": distance_m / furthest } }, h("i"), number(distance_m / 1000, 2)),
        h("td", {}, sprints),
      );
    const table = (side) =>
      h(
        `table.${side}`,
        {},
        h(
          "thead",
          {},
          h(
            "tr",
            {},
            [teamName(match, side), "Role", "Min", "km", "Sprints"].map((title) => h("th", {}, title)),
          ),
        ),
        h(
          "tbody",
          {},
          players
            .filter(({ team }) => team === side)
            .sort((a, b) => b.distance_m - a.distance_m)
            .map(row),
        ),
      );
    return [SIDES.map(table), footnote("Minutes, distance and sprints count only while the feed shows the player.")];
  },
};

const label = (match, side, id) => findPlayer(match, side, id)?.name ?? (shirt(match, side, id) ? "" : id);
