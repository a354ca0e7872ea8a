// How times, numbers and the engine's names read on a page.

export const SIDES = ["home", "away"];

export const PERIODS = {
  first_half: { label: "1st half", minute: 0, minutes: 45 },
  second_half: { label: "2nd half", minute: 45, minutes: 45 },
  first_half_extratime: { label: "Extra time 1", minute: 90, minutes: 15 },
  second_half_extratime: { label: "Extra time 2", minute: 105, minutes: 15 },
  shootout: { label: "Shootout", minute: 120, minutes: 0 },
};

const KINDS = { throw_in: "Throw-in", corner_kick: "Corner", kick_off: "Kick-off", penalty_kick: "Penalty" };
const NOTHING = "–";

export const kindLabel = (kind) => KINDS[kind] ?? kind[0].toUpperCase() + kind.slice(1).replaceAll("_", " ");

export function duration(seconds) {
  const whole = Math.max(0, Math.floor(seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}

/** The stadium clock, such as 62:05. Added time reads 45+1:30. */
export function matchClock({ period, clock }) {
  const { minute, minutes } = PERIODS[period];
  const added = clock - minutes * 60;
  return added < 0 ? duration(minute * 60 + clock) : `${minute + minutes}+${duration(added)}`;
}

export const percent = (share) => (share == null ? NOTHING : `${Math.round(share * 100)}%`);

export const number = (value, digits = 0, unit = "") =>
  value == null ? NOTHING : `${value.toFixed(digits)}${unit && ` ${unit}`}`;

export function age(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

export const count = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

export const findPlayer = (match, side, id) => match[side]?.players.find((player) => player.id === id);

/** The shirt number, or the digits that end the id where the feed gives no number. */
export const shirt = (match, side, id) =>
  String(findPlayer(match, side, id)?.jersey_number ?? id?.match(/(?<!\d)\d{1,2}$/)?.[0] ?? "");

export function playerLabel(match, side, id) {
  const [name, worn] = [findPlayer(match, side, id)?.name, shirt(match, side, id)];
  return name ?? (worn ? `No. ${worn}` : id);
}
