// What the page knows of its match, built from the stored events and kept current by the stream.

import { Incidents } from "../lib/incidents.js";

export const FOLLOWED = ["phase", "restart", "highlight"];

export class Record {
  phases = [];
  restarts = [];
  incidents = new Incidents();
  seq = 0;

  constructor(match) {
    this.match = this.overview = match;
  }

  add(event) {
    if (event.seq <= this.seq) return;
    this.seq = event.seq;
    if (event.type === "phase") this.phases.push(event);
    else if (event.type === "restart") this.restarts.push(event);
    else this.incidents.add(event);
  }

  phaseAt({ period, clock }) {
    return this.phases.findLast((phase) => phase.period === period && phase.clock <= clock && clock < phase.clock + 8);
  }
}
