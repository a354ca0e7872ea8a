// A short chime for a new incident, and a longer one for a goal. Browsers allow sound only after a click.

let audio = null;
let quietUntil = 0; // alerts that come together make one sound

export const soundIsOn = () => audio !== null;

export function toggleSound() {
  audio?.close();
  audio = audio ? null : new AudioContext();
  chime("chance");
}

export function chime(kind) {
  if (!audio || (kind !== "goal" && performance.now() < quietUntil)) return;
  quietUntil = performance.now() + 500;
  const notes = kind === "goal" ? [523, 659, 784, 1047] : [784, 1047];
  notes.forEach((frequency, index) => {
    const start = audio.currentTime + index * 0.12;
    const [tone, volume] = [new OscillatorNode(audio, { frequency }), new GainNode(audio, { gain: 0 })];
    volume.gain.setValueAtTime(0.2, start).exponentialRampToValueAtTime(0.001, start + 0.4);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.4);
  });
}
