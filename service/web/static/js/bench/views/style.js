// How far each team has moved from its own first half, or from the way it has played before.

import { empty, h } from "../../lib/dom.js";
import { PERIODS, SIDES, number, percent } from "../../lib/format.js";
import { teamName } from "../../lib/team.js";
import { footnote, meter, needsPlayers } from "./parts.js";

const LISTED_MOVES = 3;
const NOTABLE_M = 1;
const LIKENESS = { possession: "Possession map, likeness", passes: "Pass map, likeness" };
const NOTHING_TO_COMPARE = {
  from_first_half: "This compares a later period with the first half.",
  from_stored: "Start the server with --fingerprints and a result of pitchwire compare that has these teams in it.",
};

export const style = {
  label: "Style",
  whole: "Now",
  load: (read, span) => read("drift", { period: span === "match" ? null : span }),
  draw(teams, { match, toggle }) {
    const [baseline, baselines] = toggle("Baseline", [
      ["from_first_half", "Against 1st half"],
      ["from_stored", "Against past matches"],
    ]);
    const compared = SIDES.filter((side) => teams[side][baseline]);
    if (!compared.length) return [baselines, empty("Nothing to compare yet", NOTHING_TO_COMPARE[baseline])];
    const known = compared.filter((side) => hasFigures(teams[side][baseline]));
    if (!known.length) return [baselines, needsPlayers("comparison")];
    return [
      baselines,
      known.map((side) => teamDrift(match, side, teams[side][baseline])),
      footnote(
        `${PERIODS[teams.home.period].label} so far. Likeness starts low, and rises as a period's maps fill up.`,
      ),
    ];
  },
};

const hasFigures = ({ shape_m, similarity }) => shape_m != null || similarity.possession != null;

function teamDrift(match, side, { similarity, formation, formation_was, shape_m, forward_m, moves }) {
  const fact = (label, figure) => h("div.fact", {}, h("span", {}, label), h("b", {}, figure));
  const likeness = ([key, label]) => similarity[key] != null && meter(label, percent(similarity[key]), similarity[key]);
  const move = ({ role, forward_m, left_m }) => {
    const shifts = [shift(forward_m, "higher", "deeper"), shift(left_m, "left", "right")].filter(Boolean);
    return shifts.length > 0 && fact(role, shifts.join(", "));
  };
  return h(
    `section.drift.${side}`,
    {},
    teamName(match, side),
    shape_m != null && [
      fact("Formation", formation === formation_was ? `${formation}, unchanged` : `${formation_was} to ${formation}`),
      fact("Whole team", shift(forward_m, "higher", "deeper") || "Same height"),
      fact("Roles moved, on average", number(shape_m, 1, "m")),
      moves.slice(0, LISTED_MOVES).map(move),
    ],
    Object.entries(LIKENESS).map(likeness),
  );
}

const shift = (metres, positive, negative) =>
  Math.abs(metres) >= NOTABLE_M && `${number(Math.abs(metres), 0, "m")} ${metres > 0 ? positive : negative}`;
