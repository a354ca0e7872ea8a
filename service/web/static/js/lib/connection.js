// The event stream, kept open through restarts of the server, of Redis and of the Wi-Fi.

import { request, url } from "./api.js";
import { $, setText } from "./dom.js";
import { askForToken } from "./session.js";

const RETRY_MS = 1000;
const SILENCE_MS = 6000; // a status comes twice a second, so this much silence is a dead connection

export class Connection {
  #source = null;
  #timer = null;
  #lastId = null;

  constructor(path, query, { onEvent, onStatus }) {
    Object.assign(this, { path, query, onEvent, onStatus });
  }

  open() {
    this.close();
    this.#source = new EventSource(url(this.path, { ...this.query, status: true, after: this.#lastId }));
    this.#source.onmessage = (message) => this.onEvent(this.#read(message));
    this.#source.addEventListener("status", (message) => {
      const status = this.#read(message);
      showOutage(status.problem && `${status.problem} Reconnecting…`);
      if (!status.problem) this.onStatus(status.matches);
    });
    this.#source.onerror = () => this.#retry();
    this.#expectMore();
  }

  close() {
    this.#source?.close();
    clearTimeout(this.#timer);
  }

  #read(message) {
    this.#expectMore();
    this.#lastId = message.lastEventId || this.#lastId;
    return JSON.parse(message.data);
  }

  #expectMore() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#retry(), SILENCE_MS);
  }

  #retry() {
    this.close();
    this.#timer = setTimeout(() => this.open(), RETRY_MS);
    // EventSource does not say why it failed, so ask.
    request("api/status").catch((error) => {
      if (error.status === 401) askForToken();
      else showOutage(`${error.status ? error.message : "No connection to the server."} Reconnecting…`);
    });
  }
}

function showOutage(text) {
  setText($("#outage"), text ?? "");
  document.body.classList.toggle("offline", Boolean(text));
}
