// Folds highlights and verdicts into incidents: one for each move, however many alerts it raised.

import { h } from "./dom.js";
import { kindLabel } from "./format.js";

const BY_WEIGHT = ["danger", "free_kick", "corner_kick", "chance", "penalty_kick", "goal"];
const weight = (highlight) => BY_WEIGHT.indexOf(highlight.kind) + highlight.rating / 2;

export class Incidents {
  #byKey = new Map();

  /** Takes events in any order, and any of them twice. Returns the incident that the event belongs to. */
  add(event) {
    const key = JSON.stringify([event.match_id, event.incident_id]);
    if (!this.#byKey.has(key)) this.#byKey.set(key, new Incident(key, event.match_id));
    const incident = this.#byKey.get(key);
    if (event.type === "verdict") incident.verdicts.set(event.highlight_id, event.status);
    else incident.highlights.set(event.id, event);
    return incident;
  }

  forget(matchId) {
    for (const [key, incident] of this.#byKey) if (incident.matchId === matchId) this.#byKey.delete(key);
  }

  all() {
    return [...this.#byKey.values()].filter((incident) => incident.highlights.size);
  }
}

class Incident {
  highlights = new Map();
  verdicts = new Map();

  constructor(key, matchId) {
    Object.assign(this, { key, matchId });
  }

  get #standing() {
    const all = [...this.highlights.values()];
    const standing = all.filter(({ id }) => this.verdicts.get(id) !== "retracted");
    return standing.length ? standing : all;
  }

  /** The highlight that names the incident: the most important one that still stands. */
  get lead() {
    return this.#standing.reduce((best, one) => (weight(one) > weight(best) ? one : best));
  }

  get rating() {
    return Math.max(...this.#standing.map(({ rating }) => rating));
  }

  get seq() {
    return Math.min(...this.#standing.map(({ seq }) => seq));
  }

  get pattern() {
    return this.lead.pattern ?? this.#standing.find(({ pattern }) => pattern)?.pattern;
  }

  /** `confirmed`, `retracted` or `pending` if a goal was called, else null. */
  get verdict() {
    if (this.lead.kind === "goal") return this.verdicts.get(this.lead.id) ?? "pending";
    return this.verdicts.size ? "retracted" : null;
  }

  /** The set piece that the move began with, if it came to more. */
  get origin() {
    const setPiece = this.#standing.find(({ kind }) => kind.endsWith("_kick") && kind !== this.lead.kind);
    return setPiece && `From a ${kindLabel(setPiece.kind).toLowerCase()}`;
  }

  get clip() {
    const highlights = [...this.highlights.values()].filter(({ period }) => period === this.lead.period);
    return {
      period: this.lead.period,
      start: Math.min(...highlights.map((one) => one.start_clock)),
      end: Math.max(...highlights.map((one) => one.end_clock)),
    };
  }
}

const VERDICTS = { pending: "Unconfirmed", confirmed: "Confirmed", retracted: "Goal retracted" };

export const verdictTag = ({ verdict }) => verdict && h(`span.tag.${verdict}`, {}, VERDICTS[verdict]);

export const patternTag = ({ pattern }) =>
  pattern && h("span.tag.pattern", { title: `Resembles a known pattern: ${pattern}` }, pattern);

export const ratingMeter = ({ rating }) =>
  h("span.rating", { title: "Rating", style: { "--share": rating } }, h("i"), Math.round(rating * 100));
