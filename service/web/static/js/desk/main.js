// The desk view: every match's score and feed, and one row for each incident, newest first.

import { allEvents } from "../lib/api.js";
import { Connection } from "../lib/connection.js";
import { $, choice, empty, fill, h } from "../lib/dom.js";
import { kindLabel, matchClock } from "../lib/format.js";
import { condition } from "../lib/health.js";
import { Incidents, patternTag, ratingMeter, verdictTag } from "../lib/incidents.js";
import { signInFromLink } from "../lib/session.js";
import { teamName } from "../lib/team.js";
import { matchCard } from "./cards.js";
import { ClipPlayer } from "./clip.js";
import { chime, soundIsOn, toggleSound } from "./sound.js";

const RECENT_ENDED = 6;
const MAX_ROWS = 150;
const FILTERS = {
  All: () => true,
  Chances: ({ lead }) => ["goal", "chance", "penalty_kick"].includes(lead.kind),
  Goals: ({ verdict }) => verdict !== null,
};

const incidents = new Incidents();
const player = new ClipPlayer();
const loaded = new Map(); // match id to the `run` of the match whose past incidents were fetched
const raisedAt = new WeakMap(); // incident to wall time, which is the only order that matches share
let overviews = new Map();
let filter = "All";
let showAllEnded = false;

/** Stale feeds first, so that trouble is never scrolled out of sight. */
function shownMatches() {
  const inState = (...states) => [...overviews.values()].filter((overview) => states.includes(condition(overview)));
  const over = inState("ended", "failed").slice(0, showAllEnded ? Infinity : RECENT_ENDED);
  return [...inState("stale"), ...inState("live", "waiting"), ...over];
}

function onStatus(matches) {
  overviews = new Map(matches.map((overview) => [overview.id, overview]));
  for (const [id, created] of loaded) {
    if (overviews.get(id)?.run === created) continue;
    loaded.delete(id); // forgotten, and perhaps replayed since
    incidents.forget(id);
  }
  shownMatches().forEach(loadPast);
  player.update(overviews);
  draw();
}

async function loadPast(overview) {
  if (loaded.has(overview.id)) return;
  loaded.set(overview.id, overview.run);
  try {
    for (const event of await allEvents(overview.id, { type: "highlight" })) {
      const incident = incidents.add(event);
      if (!raisedAt.has(incident))
        raisedAt.set(incident, estimateWallTime(event, overviews.get(overview.id) ?? overview));
    }
  } catch {
    loaded.delete(overview.id); // the next status tries again
  }
  drawIncidents();
}

/** For an event from before the page was opened: as long before the last frame as the match clock says. */
function estimateWallTime(event, { periods, last_frame_age_s }) {
  const later = Object.entries(periods).slice(Object.keys(periods).indexOf(event.period));
  const played = later.reduce((sum, [, span]) => sum + span.end_clock, -event.clock);
  return Date.now() - 1000 * (last_frame_age_s + Math.max(played, 0));
}

function onEvent(event) {
  const incident = incidents.add(event);
  const isNew = !raisedAt.has(incident);
  if (isNew || event.kind === "goal") raisedAt.set(incident, Date.now());
  if (event.type === "highlight" && incident.lead === event && FILTERS[filter](incident)) chime(event.kind);
  drawIncidents();
}

function incidentRow(incident) {
  const { lead } = incident;
  const overview = overviews.get(incident.matchId);
  const team = lead.team && teamName(overview, lead.team);
  const fixture = [h("bdi", {}, overview.home.name), " v ", h("bdi", {}, overview.away.name)];
  const play = () => {
    player.play(incident);
    drawIncidents();
  };
  return h(
    `button.incident.${lead.kind}.${lead.team ?? ""}`,
    {
      type: "button",
      "data-key": `${incident.key} ${overview.run}`,
      "aria-current": incident === player.incident && "true",
      onclick: play,
    },
    h("span.when", {}, matchClock(lead)),
    h("span.what", {}, h("strong", {}, kindLabel(lead.kind)), team, verdictTag(incident)),
    h("span.where", {}, patternTag(incident), fixture, incident.origin && ` · ${incident.origin}`),
    ratingMeter(incident),
  );
}

function drawIncidents() {
  const shown = new Set(shownMatches().map(({ id }) => id));
  const rows = incidents
    .all()
    .filter((incident) => shown.has(incident.matchId) && FILTERS[filter](incident))
    .sort((a, b) => raisedAt.get(b) - raisedAt.get(a) || b.seq - a.seq)
    .slice(0, MAX_ROWS)
    .map(incidentRow);
  fill($("#incidents"), rows.length ? rows : empty("No incidents yet", "They appear here the moment they happen."));
}

const drawAfter = (change) => (value) => {
  change(value);
  draw();
};

function draw() {
  const shown = shownMatches();
  const hidden = overviews.size - shown.length;
  const more = h("button.button", { onclick: drawAfter(() => (showAllEnded = true)) }, `${hidden} more`);
  const none = empty("No matches yet", "A match appears here as soon as its feed starts.");
  fill($("#matches"), shown.length ? shown.map(matchCard) : none, hidden > 0 && more);

  const filters = Object.keys(FILTERS).map((name) => [name, name]);
  const sound = { "aria-pressed": String(soundIsOn()), onclick: drawAfter(toggleSound) };
  fill(
    $("#controls"),
    choice(
      "Show",
      filters,
      filter,
      drawAfter((name) => (filter = name)),
    ),
    h("button.button", sound, soundIsOn() ? "Sound on" : "Sound off"),
  );
  drawIncidents();
}

await signInFromLink();
new Connection("api/stream", { type: "highlight" }, { onEvent, onStatus }).open();
