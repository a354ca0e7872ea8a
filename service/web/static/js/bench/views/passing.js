// The pass network: which roles find each other.

import { s } from "../../lib/dom.js";
import { SIDES } from "../../lib/format.js";
import { footnote, needsPlayers, roleToken, teamPitch } from "./parts.js";

const DRAWN_PAIRS = 22;

export const passing = {
  label: "Passing",
  load: (read, span) => read("pass-network", { span }),
  draw(teams, { match }) {
    const sides = SIDES.filter((side) => teams[side].links.length);
    if (!sides.length) return needsPlayers("pass network");
    return [
      sides.map((side) => network(match, side, teams[side])),
      footnote("Roles stand where they played and received passes. A thicker line is more passes, both ways together."),
    ];
  },
};

function network(match, side, all) {
  const busiest = Math.max(...Object.values(all.nodes).map(({ passes }) => passes));
  // A change of formation leaves roles behind that hardly saw the ball.
  const nodes = Object.fromEntries(Object.entries(all.nodes).filter(([, { passes }]) => passes >= busiest / 20));
  const pairs = strongestPairs(all.links.filter(({ role, receiver_role }) => nodes[role] && nodes[receiver_role]));
  const [best] = pairs;
  const line = ({ roles, passes }) => {
    const [from, to] = roles.map((role) => nodes[role]);
    const strength = passes / best.passes;
    const stroke = { "stroke-width": 0.3 + 1.7 * strength, "stroke-opacity": 0.25 + 0.6 * strength };
    const title = s("title", {}, `${roles.join(" and ")}: ${passes}`);
    return s("line.link", { x1: from.x, y1: -from.y, x2: to.x, y2: -to.y, ...stroke }, title);
  };
  const node = ([role, place]) =>
    roleToken(side, role, place, 2.9 + (1.1 * place.passes) / busiest, `${role}: ${place.passes} played and received`);
  return teamPitch(match, side, {
    note: best && `Most: ${best.roles.join("–")}, ${best.passes}`,
    label: "Pass network",
    over: [pairs.map(line), Object.entries(nodes).map(node)],
  });
}

function strongestPairs(links) {
  const pairs = new Map();
  for (const { role, receiver_role, passes } of links) {
    const roles = [role, receiver_role].sort();
    pairs.set(roles.join(), { roles, passes: passes + (pairs.get(roles.join())?.passes ?? 0) });
  }
  return [...pairs.values()].sort((a, b) => b.passes - a.passes).slice(0, DRAWN_PAIRS);
}
