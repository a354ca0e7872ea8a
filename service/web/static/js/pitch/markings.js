// The pitch as SVG, in metres from the centre spot. SVG's y points down, so callers negate the feed's y.

import { s } from "../lib/dom.js";

export function pitchSvg({ pitch_length: length, pitch_width: width }, attributes, ...children) {
  const margin = 3.5;
  const viewBox = [-length / 2 - margin, -width / 2 - margin, length + 2 * margin, width + 2 * margin].join(" ");
  return s("svg.pitch", { viewBox, role: "img", ...attributes }, ...children);
}

export function grass({ pitch_length: length, pitch_width: width }) {
  const stripes = 14;
  const stripe = (_, index) =>
    s(index % 2 ? "rect.mown" : "rect.turf", {
      x: (index / stripes - 0.5) * length,
      y: -width / 2,
      width: length / stripes,
      height: width,
    });
  return s("g.grass", {}, Array.from({ length: stripes }, stripe));
}

export function markings({ pitch_length: length, pitch_width: width }) {
  const [x, y] = [-length / 2, -width / 2];
  const end = (transform) =>
    s(
      "g",
      { transform },
      s("path", { d: `M${x} -20.16h16.5v40.32h-16.5M${x} -9.16h5.5v18.32h-5.5M${x} -3.66h-2v7.32h2` }),
      s("path", { d: `M${x + 16.5} -7.31a9.15 9.15 0 0 1 0 14.62` }),
      s("path", { d: `M${x + 1} ${y}a1 1 0 0 1 -1 1M${x} ${-y - 1}a1 1 0 0 1 1 1` }),
      s("circle.spot", { cx: x + 11, r: 0.25 }),
    );
  return s(
    "g.markings",
    {},
    s("rect", { x, y, width: length, height: width }),
    s("path", { d: `M0 ${y}v${width}` }),
    s("circle", { r: 9.15 }),
    s("circle.spot", { r: 0.25 }),
    end(null),
    end("rotate(180)"),
  );
}

/** Home is a disc and away a rounded square, so the teams differ in shape as well as in colour. */
export const token = (side, r) =>
  side === "home"
    ? s("circle.token", { r })
    : s("rect.token", { x: -r * 0.92, y: -r * 0.92, width: r * 1.84, height: r * 1.84, rx: r * 0.45 });
