// Each team's formation with and without the ball, its changes, and lasting role swaps.

import { h } from "../../lib/dom.js";
import { PERIODS, SIDES, matchClock, playerLabel } from "../../lib/format.js";
import { footnote, needsPlayers, roleToken, teamPitch } from "./parts.js";

export const shape = {
  label: "Shape",
  load: (read) => read("formations"),
  draw(teams, { match, span, toggle, seek }) {
    const [phase, phases] = toggle("Phase", [
      ["in_possession", "In possession"],
      ["out_of_possession", "Out of possession"],
    ]);
    const shapes = SIDES.map((side) => [side, teams[side].shapes[span]?.[phase]]).filter(([, found]) => found);
    if (!shapes.length) return [phases, needsPlayers("formation")];

    const pitch = ([side, { name, roles }]) => {
      const holders = Object.fromEntries(Object.entries(teams[side].roles).map(([id, role]) => [role, id]));
      const place = ([role, position]) =>
        roleToken(side, role, position, 3.4, holders[role] ? playerLabel(match, side, holders[role]) : role);
      return teamPitch(match, side, {
        note: h("b", {}, name),
        label: "Formation",
        over: Object.entries(roles).map(place),
      });
    };
    const row = ({ side, text, ...moment }) =>
      h(
        `button.change.${side}`,
        { onclick: () => seek(moment) },
        h("span.when", {}, matchClock(moment)),
        h("i.swatch"),
        h("bdi", {}, text),
      );
    return [
      phases,
      shapes.map(pitch),
      footnote("Each role's mean position. Each team attacks to the right."),
      h("h3", {}, "Changes and role swaps"),
      history(teams, match)
        .filter(({ period }) => span === "match" || period === span)
        .map(row),
    ];
  },
};

function history(teams, match) {
  const entries = SIDES.flatMap((side) => {
    const { changes, swaps } = teams[side];
    const change = (one, index) => ({
      ...one,
      side,
      text: index ? `${changes[index - 1].name} to ${one.name}` : `Set up in ${one.name}`,
    });
    const moved = ({ before, after }) =>
      Object.keys(after).map((id) => `${playerLabel(match, side, id)} ${before[id]} to ${after[id]}`);
    return [...changes.map(change), ...swaps.map((swap) => ({ ...swap, side, text: moved(swap).join(", ") }))];
  });
  return entries.sort((a, b) => PERIODS[b.period].minute - PERIODS[a.period].minute || b.clock - a.clock);
}
