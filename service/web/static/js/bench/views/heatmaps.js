// Where each team had the ball, or passed it.

import { s } from "../../lib/dom.js";
import { SIDES, duration, percent } from "../../lib/format.js";
import { footnote, needsPlayers, teamPitch } from "./parts.js";

const LABELLED_SHARE = 0.03;
const NOTES = {
  possession: (total) => `${duration(total / 10)} on the ball`,
  passes: (total) => `${total / 2} complete`,
};

export const heatmaps = {
  label: "Heatmaps",
  recent: true,
  load: (read, span) => read("heatmaps", { span }),
  draw(teams, { match, toggle }) {
    const [kind, kinds] = toggle("Heatmap", [
      ["possession", "Possession"],
      ["passes", "Passes"],
    ]);
    const totals = Object.fromEntries(SIDES.map((side) => [side, sum(teams[side][kind].flat())]));
    if (!totals.home && !totals.away) return [kinds, needsPlayers("heatmap")];
    const draw = (side) =>
      teamPitch(match, side, {
        note: NOTES[kind](totals[side]),
        label: `${kind} heatmap`,
        ...cells(match, teams[side][kind], totals[side]),
      });
    return [
      kinds,
      SIDES.map(draw),
      footnote("Each team attacks to the right. Figures are a cell's share of the total."),
    ];
  },
};

const sum = (values) => values.reduce((total, value) => total + value, 0);

function cells({ pitch_length, pitch_width }, grid, total) {
  const [width, height] = [pitch_length / grid[0].length, pitch_width / grid.length];
  const peak = Math.max(...grid.flat(), 1);
  const [under, over] = [[], []];
  grid.forEach((counts, row) =>
    counts.forEach((value, column) => {
      const [x, y] = [column * width - pitch_length / 2, row * height - pitch_width / 2];
      under.push(s("rect.cell", { x, y, width, height, "fill-opacity": (0.9 * value) / peak }));
      if (!total || value / total < LABELLED_SHARE) return;
      const tone = value / peak > 0.75 ? "on-bright" : "";
      over.push(s(`text.share.${tone}`, { x: x + width / 2, y: y + height / 2 + 1.1 }, percent(value / total)));
    }),
  );
  return { under, over };
}
