// One card for each match: the score, the clock and the feed's health.

import { benchPage } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { PERIODS, SIDES, matchClock } from "../lib/format.js";
import { condition, healthDetail, healthPill } from "../lib/health.js";
import { teamName } from "../lib/team.js";

export function matchCard(overview) {
  const team = (side) => teamName(overview, side, h("b", {}, overview.score[side]));
  const clock = overview.period && `${PERIODS[overview.period].label} · ${matchClock(overview)}`;
  return h(
    `a.match-card.${condition(overview)}`,
    { href: benchPage(overview.id), title: overview.id },
    h("div.card-top", {}, healthPill(overview), h("span.muted", {}, clock)),
    SIDES.map(team),
    h("div.detail", {}, healthDetail(overview)),
  );
}
