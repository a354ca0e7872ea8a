// The match's incidents, newest first. The chosen one opens to show the plays most like it.

import { $, empty, fill, h } from "../lib/dom.js";
import { kindLabel, matchClock, playerLabel } from "../lib/format.js";
import { patternTag, ratingMeter, verdictTag } from "../lib/incidents.js";
import { similarPlays } from "../pitch/similar.js";

export class IncidentList {
  #chosen = null;

  constructor(record, playhead) {
    Object.assign(this, { record, playhead });
  }

  play(incident) {
    this.#chosen = incident;
    this.playhead.playClip(incident.clip);
    $("#stage").scrollIntoView({ block: "nearest" });
    const close = () => {
      this.#chosen = null;
      fill($("#similar"));
      this.draw();
    };
    const { lead } = incident;
    $("#similar").replaceChildren(
      h(
        "div.section-top",
        {},
        h("h3", {}, `Plays like ${matchClock(lead)}`),
        h("button.link", { onclick: close }, "Close"),
      ),
      similarPlays(this.record.match, lead, (clip) => this.playhead.playClip(clip)),
    );
    this.draw();
  }

  draw() {
    const incidents = this.record.incidents.all().sort((a, b) => b.seq - a.seq);
    const none = empty("No incidents yet", "Chances, goals and set pieces appear here.");
    fill($("#incident-list"), incidents.length ? incidents.map((incident) => this.#row(incident)) : none);
  }

  #row(incident) {
    const { lead } = incident;
    const { match } = this.record;
    const who = [lead.player_id && playerLabel(match, lead.team, lead.player_id), match[lead.team]?.name];
    return h(
      `button.incident.${lead.kind}.${lead.team ?? ""}`,
      {
        "data-key": incident.key,
        "aria-current": incident === this.#chosen && "true",
        onclick: () => this.play(incident),
      },
      h("span.when", {}, matchClock(lead)),
      h("span.what", {}, h("strong", {}, kindLabel(lead.kind)), verdictTag(incident), patternTag(incident)),
      h(
        "span.where.team",
        {},
        lead.team && h("i.swatch"),
        h("bdi.name", {}, who.filter(Boolean).join(" · ") || "Team unknown"),
      ),
      ratingMeter(incident),
    );
  }
}
