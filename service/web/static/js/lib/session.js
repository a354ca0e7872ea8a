// Trades the token for a cookie, which the event stream and download links can carry.

import { request } from "./api.js";
import { h } from "./dom.js";

const signIn = (token) => request("api/session", {}, { method: "POST", headers: { Authorization: `Bearer ${token}` } });

/** Uses the token in the link that opened the page, and takes it out of the address bar. */
export async function signInFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", location.pathname + location.search);
  await signIn(token).catch(() => {}); // the first refused request asks for another
}

export function askForToken() {
  if (document.querySelector("#sign-in")) return;
  const field = h("input", { type: "password", required: "", autocomplete: "current-password", name: "token" });
  const problem = h("p.problem", { role: "alert" });
  const submit = (event) => {
    event.preventDefault();
    signIn(field.value.trim()).then(
      () => location.reload(),
      (error) => (problem.textContent = error.status === 401 ? "That is not the token." : error.message),
    );
  };
  const dialog = h(
    "dialog",
    { id: "sign-in", oncancel: (event) => event.preventDefault() },
    h(
      "form",
      { onsubmit: submit },
      h("h2", {}, "Sign in"),
      h("p", {}, "Scan the QR code again, or enter the token that this server was started with."),
      h("label.field", {}, "Token", field),
      problem,
      h("button.button.primary", {}, "Sign in"),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}

// Scanning a new QR code into an open tab changes only the fragment, which does not load the page again.
addEventListener("hashchange", () => location.hash.includes("token=") && location.reload());
