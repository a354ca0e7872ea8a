// The bench view: one match's pitch, timeline and analysis.

import { allEvents, get, matchPath } from "../lib/api.js";
import { Connection } from "../lib/connection.js";
import { $, empty, fill, h, setText } from "../lib/dom.js";
import { kindLabel } from "../lib/format.js";
import { signInFromLink } from "../lib/session.js";
import { transport } from "../pitch/transport.js";
import { Viewer } from "../pitch/viewer.js";
import { exportDialog } from "./exports.js";
import { drawHeader } from "./header.js";
import { IncidentList } from "./incidents.js";
import { Panel } from "./panel.js";
import { FOLLOWED, Record } from "./record.js";
import { Timeline } from "./timeline.js";

const asked = new URLSearchParams(location.search);
const id = asked.get("match") ?? "";

/** Builds the page for a stored match, and returns the function that takes each new status. */
function start(record) {
  const { playhead } = new Viewer($("#stage"), record.match, onFrame);
  const list = new IncidentList(record, playhead);
  const timeline = new Timeline($("#timeline"), playhead, (incident) => list.play(incident));
  const panel = new Panel(record, playhead);

  const phase = h("span.phase.far");
  const live = h("button.button.go-live", { onclick: () => playhead.goLive() });
  const refreshTransport = transport($("#transport"), playhead, phase, live);

  function onFrame(frame) {
    refreshTransport();
    timeline.moveCursor();
    live.hidden = playhead.final;
    live.disabled = playhead.mode === "live";
    setText(live, live.disabled ? "Live" : "Back to live");
    const restart = record.phaseAt(playhead)?.restart;
    setText(
      phase,
      !frame ? "" : frame.inPlay ? "In play" : `Stopped${restart ? `: ${kindLabel(restart).toLowerCase()}` : ""}`,
    );
  }

  const openExports = exportDialog(id);
  $("#export").addEventListener("click", () => openExports(record.overview.periods));
  $("#export").disabled = false;
  addEventListener("keydown", (event) => {
    if (event.key !== " " || event.target.closest("button, a, input, select")) return;
    event.preventDefault();
    playhead.toggle();
  });

  playhead.update(record.overview);
  placePlayhead(playhead, record);

  return (overview) => {
    if (overview.period !== record.overview.period) refreshSquads(record);
    record.overview = overview;
    playhead.update(overview);
    drawHeader(overview);
    timeline.draw(record);
    list.draw();
    panel.update();
  };
}

/** A live feed often names its players only at kick-off. If this fails, the pitch shows their ids' digits. */
const refreshSquads = (record) =>
  get(matchPath(id)).then(
    ({ home, away }) => Object.assign(record.match, { home, away }),
    () => {},
  );

/** At the moment that the link names, or live, or for a match that is over at its first play. */
function placePlayhead(playhead, record) {
  const [period, firstPlay] = [asked.get("period"), record.phases.find((phase) => phase.in_play)];
  if (Object.hasOwn(playhead.periods, period)) playhead.seek(period, Number(asked.get("clock")) || 0);
  else if (!playhead.final) playhead.goLive();
  else playhead.seek(firstPlay?.period ?? Object.keys(playhead.periods)[0], firstPlay?.end_clock ?? 0);
}

let record = null;
let update = null;
let early = []; // events that the stream gave while the stored ones were being fetched
let loading = false;

async function load() {
  loading = true;
  try {
    const loaded = new Record(await get(matchPath(id)));
    for (const event of [...(await allEvents(id, { type: FOLLOWED })), ...early]) loaded.add(event);
    [record, update, early] = [loaded, start(loaded), []];
    update(record.overview);
  } finally {
    loading = false; // after a failure, the next status tries again
  }
}

function onStatus([overview]) {
  if (record && overview?.run !== record.match.run)
    location.reload(); // forgotten, or replayed anew
  else if (record) update(overview);
  else if (!overview) fill($("#stage"), empty("This match is not stored", "It opens here as soon as its feed starts."));
  else if (!loading) load().catch((error) => fill($("#stage"), empty("The match did not load", error.message)));
}

function onEvent(event) {
  if (!record) return early.push(event);
  record.add(event);
  if (event.incident_id) update(record.overview);
}

await signInFromLink();
const connection = new Connection("api/stream", { match: id, type: FOLLOWED }, { onEvent, onStatus });
connection.open();
// A browser has only six connections to a server, so a tab in the background gives its own up.
document.addEventListener("visibilitychange", () => (document.hidden ? connection.close() : connection.open()));
