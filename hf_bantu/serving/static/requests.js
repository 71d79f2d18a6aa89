// Asking the server.

const NEEDS_KEY = "This server needs a key. Ask its owner for the right one, and type it in the Key box.";

export async function ask(route, options) {
  const response = await fetch(route, options).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  if (response.status === 403 && answer) throw new Error(NEEDS_KEY);
  throw new Error(answer?.error ?? `The server gave no usable answer (status ${response.status}).`);
}

// A part of the page that makes one request at a time, with its own status line and Cancel button.
export class Desk {
  #current = null;

  constructor(status, cancel, input) {
    Object.assign(this, { status, cancel, input });
    cancel.addEventListener("click", () => {
      this.stop("Cancelled.");
      input.focus();
    });
  }

  get isBusy() {
    return this.#current !== null;
  }

  say(message, className = "") {
    Object.assign(this.status, { textContent: message, className });
  }

  complain(message) {
    this.say(message, "error");
    const typesElsewhere = document.activeElement !== this.input && document.activeElement.matches("textarea");
    if (!typesElsewhere) this.status.scrollIntoView({ block: "nearest" });
  }

  stop(message = "") {
    this.#current?.abort();
    this.#current = null;
    this.cancel.hidden = true;
    this.say(message);
  }

  // Gives nothing if the request fails, is cancelled, or is overtaken by another.
  async post(route, options, message) {
    this.stop(message);
    const request = (this.#current = new AbortController());
    this.cancel.hidden = false;
    const answer = await ask(route, { method: "POST", signal: request.signal, ...options }).catch((error) => error);
    if (request !== this.#current) return;
    this.stop();
    return answer instanceof Error ? this.complain(answer.message) : answer;
  }
}
