// Plays an incident's clip beside the list.

import { benchPage, get, matchPath } from "../lib/api.js";
import { $, empty, fill, h } from "../lib/dom.js";
import { SIDES, kindLabel, matchClock } from "../lib/format.js";
import { teamName } from "../lib/team.js";
import { similarPlays } from "../pitch/similar.js";
import { transport } from "../pitch/transport.js";
import { Viewer } from "../pitch/viewer.js";

export class ClipPlayer {
  incident = null;
  #viewer = null;

  constructor() {
    this.clear();
  }

  clear(title = "No clip chosen", reason = "Click an incident to play it here.") {
    this.#viewer?.stop();
    this.#viewer = this.incident = null;
    fill($("#stage"), empty(title, reason));
    for (const part of ["#clip-title", "#transport", "#clip-more"]) fill($(part));
  }

  async play(incident) {
    this.incident = incident;
    const match = await get(matchPath(incident.matchId)).catch((error) => this.clear("No clip", error.message));
    if (this.incident !== incident) return;
    const { lead, clip } = incident;

    this.#viewer?.stop();
    this.#viewer = new Viewer($("#stage"), match, () => refresh());
    const { playhead } = this.#viewer;
    const link = `${benchPage(match.id)}&${new URLSearchParams({ period: clip.period, clock: clip.start })}`;
    const refresh = transport($("#transport"), playhead, h("a.button.far", { href: link }, "Open match"));
    playhead.update(match);
    playhead.playClip(clip);

    fill(
      $("#clip-title"),
      h("h2", {}, `${kindLabel(lead.kind)} · ${matchClock(lead)}`),
      SIDES.map((side) => teamName(match, side)),
    );
    const similar = similarPlays(match, lead, (other) => playhead.playClip(other));
    $("#clip-more").replaceChildren(h("h3", {}, "Similar plays"), similar);
    $("#stage").scrollIntoView({ block: "nearest" });
  }

  /** A clip may end after its alert, so the playhead has to learn of the positions that follow. */
  update(overviews) {
    if (!this.incident) return;
    const overview = overviews.get(this.incident.matchId);
    if (overview) this.#viewer?.playhead.update(overview);
    else this.clear();
  }
}
