// The scoreboard and the feed's health.

import { $, fill, h, setText } from "../lib/dom.js";
import { PERIODS, age, matchClock } from "../lib/format.js";
import { condition, healthDetail, healthPill } from "../lib/health.js";
import { teamName } from "../lib/team.js";

export function drawHeader(overview) {
  const { home, away, score, period } = overview;
  document.title = `${home.name} ${score.home}–${score.away} ${away.name} · pitchwire`;
  fill(
    $("#scoreboard"),
    teamName(overview, "home"),
    h(
      "div.result",
      {},
      h("b.score", {}, `${score.home} – ${score.away}`),
      h("span.muted", {}, period ? `${PERIODS[period].label} · ${matchClock(overview)}` : "Before kick-off"),
    ),
    teamName(overview, "away"),
  );
  fill($("#health"), healthPill(overview), h("span.detail", {}, healthDetail(overview)));

  const warnings = {
    stale: () => `The feed has stopped: no frame for ${age(overview.last_frame_age_s)}.`,
    failed: () => `Analysis of this match stopped: ${overview.error}`,
  };
  setText($("#warning"), warnings[condition(overview)]?.() ?? "");
  document.body.dataset.feed = condition(overview);
}
