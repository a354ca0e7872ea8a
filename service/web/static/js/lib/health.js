// How a match's feed is doing, in a word and in detail.

import { h } from "./dom.js";
import { age, count } from "./format.js";

const STALE_S = 5;

export function condition(overview) {
  if (overview.status !== "live") return overview.status;
  if (overview.period == null) return "waiting";
  return overview.last_frame_age_s > STALE_S ? "stale" : "live";
}

export function healthPill(overview) {
  const state = condition(overview);
  const labels = { live: "Live", waiting: "Waiting", ended: "Ended", failed: "Failed" };
  return h(`span.pill.${state}`, {}, labels[state] ?? `No feed for ${age(overview.last_frame_age_s)}`);
}

export function healthDetail(overview) {
  const { feed } = overview;
  if (overview.status === "failed") return "Analysis stopped";
  if (overview.period == null) return "No frames yet";
  const gaps = feed.gaps ? `${count(feed.gaps, "gap")} (${age(feed.gap_ms / 1000)})` : "no gaps";
  const seen = feed.players_seen ? count(feed.players_seen, "player") : feed.ball_seen ? "Ball only" : "Nothing seen";
  const last = condition(overview) === "live" && `last frame ${age(overview.last_frame_age_s)} ago`;
  return [seen, gaps, last].filter(Boolean).join(" · ");
}
