// The dialog for the printable brief and the clip lists.

import { matchPath, request, url } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { PERIODS } from "../lib/format.js";

const RATES = ["24", "25", "29.97", "30", "50", "59.94", "60"];
const FILES = { "timeline.xml": "Sportscode XML", "highlights.edl": "EDL", "highlights.csv": "CSV" };

export function exportDialog(id) {
  const briefs = h("div.buttons");
  const kickOffs = h("div.fields");
  const problem = h("p.problem", { role: "alert" });
  const field = (label, control) => h("label.field", {}, label, control);

  const download = (name) => async () => {
    const { fps, time_of_day, video_start, ...points } = Object.fromEntries(
      [...new FormData(form)].map(([key, value]) => [key, value.trim() || null]),
    );
    const kick_off = Object.entries(points).flatMap(([period, point]) => (point ? `${period}=${point}` : []));
    try {
      const file = await request(`${matchPath(id)}/exports/${name}`, { fps, time_of_day, video_start, kick_off });
      h("a", { href: URL.createObjectURL(await file.blob()), download: name }).click();
      problem.textContent = "";
    } catch (error) {
      problem.textContent = error.message;
    }
  };

  const form = h(
    "form",
    { method: "dialog" },
    h("div.section-top", {}, h("h2", {}, "Brief and clip lists"), h("button.button", {}, "Close")),
    h("h3", {}, "One-page brief"),
    briefs,
    h("h3", {}, "Clip lists"),
    h("p", {}, "Give where each period starts in your video, or a time zone if its timecode is the time of day."),
    kickOffs,
    h(
      "div.fields",
      {},
      field(
        "Frame rate",
        h(
          "select",
          { name: "fps" },
          h("option", { value: "" }, "Default"),
          RATES.map((rate) => h("option", {}, rate)),
        ),
      ),
      field("Time-of-day zone", h("input", { name: "time_of_day", placeholder: "Europe/Lisbon" })),
      field("Video starts at", h("input", { name: "video_start", placeholder: "00:00:00:00" })),
    ),
    problem,
    h(
      "div.buttons",
      {},
      Object.entries(FILES).map(([name, label]) =>
        h("button.button.primary", { type: "button", onclick: download(name) }, label),
      ),
    ),
  );
  const dialog = document.body.appendChild(h("dialog", {}, form));

  return (periods) => {
    for (const period of Object.keys(periods).slice(briefs.children.length)) {
      const { label } = PERIODS[period];
      briefs.append(
        h("a.button.primary", { href: url(`${matchPath(id)}/brief`, { period }), target: "_blank" }, label),
      );
      kickOffs.append(field(`${label} kick-off`, h("input", { name: period, placeholder: "HH:MM:SS:FF" })));
    }
    dialog.showModal();
  };
}
