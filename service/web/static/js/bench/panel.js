// The tabbed analysis beside the pitch. It keeps the open view up to date while the match runs.

import { get, matchPath } from "../lib/api.js";
import { $, choice, empty, fill, h } from "../lib/dom.js";
import { PERIODS } from "../lib/format.js";
import { heatmaps } from "./views/heatmaps.js";
import { passing } from "./views/passing.js";
import { players } from "./views/players.js";
import { shape } from "./views/shape.js";
import { statistics } from "./views/statistics.js";
import { style } from "./views/style.js";

const REFRESH_MS = 3000;
const RECENT = [
  ["last_15", "Last 15′"],
  ["last_5", "Last 5′"],
];

/**
 * A view has a `label`, `load(read, span)` and `draw(data, context)`. It may have `recent`, if it can show the last
 * minutes, and `whole`, its own word for the span of the whole match.
 */
const VIEWS = { statistics, heatmaps, shape, passing, players, style };

export class Panel {
  #tab = "statistics";
  #span = "match";
  #options = {};
  #shown = null;
  #redraw = null;
  #asked = { key: null, progress: null, at: 0 };

  constructor(record, playhead) {
    Object.assign(this, { record, playhead });
    // A wide screen has the incidents beside the pitch, and so no tab for them.
    matchMedia("(min-width: 1400px)").onchange = () => this.#tab === "incidents" && this.#open("statistics");
  }

  update() {
    const tab = ([name, { label }]) =>
      h(
        "button",
        { role: "tab", name, "aria-selected": String(name === this.#tab), onclick: () => this.#open(name) },
        label,
      );
    fill($("#tabs"), Object.entries({ incidents: { label: "Incidents" }, ...VIEWS }).map(tab));
    document.body.dataset.tab = this.#tab;

    const view = VIEWS[this.#tab];
    if (!view) return;
    const periods = Object.keys(this.record.overview.periods).map((period) => [period, PERIODS[period].label]);
    const spans = [["match", view.whole ?? "Match"], ...periods, ...(view.recent ? RECENT : [])];
    const span = spans.some(([name]) => name === this.#span) ? this.#span : "match";
    const choose = (name) => {
      this.#span = name;
      this.update();
    };
    fill($("#spans"), choice("Span", spans, span, choose));
    this.#refresh(view, span);
  }

  #open(tab) {
    this.#tab = tab;
    $("#view").scrollTop = 0;
    this.update();
  }

  async #refresh(view, span) {
    const { match, overview } = this.record;
    const asked = {
      key: `${this.#tab} ${span}`,
      progress: `${overview.status} ${overview.clock}`,
      at: performance.now(),
    };
    const due = asked.progress !== this.#asked.progress && asked.at - this.#asked.at > REFRESH_MS;
    if (asked.key === this.#asked.key && !due) return;
    this.#asked = asked;
    try {
      const data = await view.load((route, query) => get(`${matchPath(match.id)}/${route}`, query), span);
      if (this.#asked === asked) this.#draw(view, span, data);
    } catch (error) {
      asked.progress = null; // so that it is tried again
      if (this.#asked === asked && this.#shown !== asked.key) fill($("#view"), empty("Not available", error.message));
    }
  }

  #draw(view, span, data) {
    this.#shown = this.#asked.key;
    this.#redraw = () => this.#draw(view, span, data);
    const toggle = (name, options) => {
      const chosen = (this.#options[name] ??= options[0][0]);
      const choose = (value) => {
        this.#options[name] = value;
        this.#redraw();
      };
      return [chosen, choice(name, options, chosen, choose)];
    };
    const seek = ({ period, clock }) => this.playhead.seek(period, clock);
    fill($("#view"), view.draw(data, { match: this.record.match, span, toggle, seek }));
  }
}
