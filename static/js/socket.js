// A WebSocket that comes back by itself, and notices when it has silently died.

const SILENCE_MS = 15_000; // The server answers an open question at least every 5 s.
const LONGEST_PAUSE_MS = 5_000;

export function showConnection(badge, state) {
  badge.dataset.state = state;
  badge.textContent = { lost: "Reconnecting", paused: "Paused", live: "Live" }[state];
}

export class Socket {
  #socket;
  #watchdog;
  #failures = 0;

  constructor(path, handlers) {
    this.url = `${location.origin.replace("http", "ws")}${path}`;
    this.handlers = handlers;
    this.#connect();
  }

  /** Dropped while the socket is down: `handlers.open` asks again. */
  ask(question) {
    if (this.#socket.readyState !== WebSocket.OPEN) return;
    this.#socket.send(JSON.stringify(question));
    this.#expectNews();
  }

  #connect() {
    this.#socket = new WebSocket(this.url);
    this.#expectNews();
    this.#socket.onopen = () => {
      clearTimeout(this.#watchdog);
      this.handlers.open();
    };
    this.#socket.onmessage = ({ data }) => {
      clearTimeout(this.#watchdog);
      this.#failures = 0;
      this.handlers.message(data);
    };
    this.#socket.onclose = () => this.#retry();
  }

  #expectNews() {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => this.#retry(), SILENCE_MS);
  }

  #retry() {
    clearTimeout(this.#watchdog);
    this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket.close();
    this.handlers.lost();
    const pause = Math.min(250 * 2 ** this.#failures++, LONGEST_PAUSE_MS);
    setTimeout(() => this.#connect(), pause * (0.5 + Math.random() / 2));
  }
}
