// One conversation with the server. It draws nothing.

import { request, requestOnce, SERVER } from "../shared/http.js";
import { recall, remember } from "../shared/memory.js";

/**
 * Calls `changed()` whenever a field changes. `turn` is null until the conversation starts, and
 * `trouble` is null or `{message, retry}`.
 */
export class Conversation {
  welcome = null;
  turn = null;
  history = [];
  /** The person's first words. */
  opener = "";
  /** The attributes that the person said no to, fetched when an item lists misses. */
  refused = [];
  busy = false;
  trouble = null;

  #opening;
  #handed;
  #changed;
  #name;
  #firstTurnsLeft = Infinity;

  /** `opening` is merged into POST /sessions. `handed` is a session that someone else opened. */
  constructor({ opening, handed, changed }) {
    this.#opening = opening;
    this.#handed = handed;
    this.#changed = changed;
    this.#name = `earmark ${import.meta.url} ${JSON.stringify(opening)}`;
  }

  get canUndo() {
    const { status, turn, turns_left: left } = this.turn ?? {};
    return (
      turn > 1 && (status === "exhausted" || (status === "active" && left < this.#firstTurnsLeft))
    );
  }

  /** A new session would lack the user and the constraints that a handed one was opened with. */
  get canStart() {
    return !this.#handed;
  }

  /** Also true when the tab's conversation could not be resumed, so that nobody is stuck with it. */
  get canRestart() {
    return this.canStart && Boolean(this.turn ?? recall(this.#name));
  }

  /** Resumes this tab's conversation if there is one. */
  load() {
    return this.#attempt(async () => {
      const kept = this.#handed ? { id: this.#handed } : recall(this.#name);
      if (kept) {
        this.opener = kept.opener ?? "";
        this.#firstTurnsLeft = kept.firstTurnsLeft ?? Infinity;
        await this.#catchUp(kept.id);
        // A conversation can go on without it, as on a page whose origin is not listed.
        const body = { ...this.#opening, model: this.turn.model };
        this.welcome = await requestOnce("welcome", { body }).catch(() => null);
      } else {
        await this.#greet();
      }
    });
  }

  /** Opens a session with `text` or `attributes`, or neither. `opener` stands in the log. */
  start({ text, attributes = [] }, opener) {
    const body = { ...this.#opening, model: this.welcome.model, ...(text && { text }) };
    body.attributes = [...(body.attributes ?? []), ...attributes];
    return this.#attempt(async () => {
      const turn = await request("sessions", { body });
      this.opener = opener;
      this.#firstTurnsLeft = turn.turns_left;
      remember(this.#name, { id: turn.session_id, opener, firstTurnsLeft: turn.turns_left });
      await this.#arrive(turn, []);
    });
  }

  /** The server applies a reply to a turn once, so sending it again is safe. */
  reply(reply) {
    const { session_id: id, turn, message, action } = this.turn;
    return this.#attempt(async () => {
      try {
        const next = await request("turn", { body: { session_id: id, turn, reply } });
        await this.#arrive(next, [...this.history, { turn, message, action, reply }]);
      } catch (failure) {
        if (failure.status !== 409 && failure.status !== 422) throw failure;
        // Another tab answered first, or an item was withdrawn: show what holds now.
        await this.#catchUp(id);
        if (this.turn.turn !== turn) {
          failure.message =
            "That turn was already answered. This is where the conversation stands.";
        }
        throw failure;
      }
    });
  }

  restart() {
    if (this.busy) return;
    const { session_id, turn, status } = this.turn ?? {};
    if (status === "active") {
      // Without this the dashboard would learn of the leaving only once the session is idle.
      request("turn", { body: { session_id, turn, reply: { type: "quit" } } }).catch(() => {});
    }
    this.#forget();
    this.#attempt(() => this.#greet());
  }

  async insight() {
    const path = sessionPath(this.turn.session_id);
    const [session, insight] = await Promise.all([request(path), request(`${path}/insight`)]);
    return {
      ...insight,
      wanted: session.confirmed_attributes,
      refused: session.rejected_attributes,
    };
  }

  /** A facet's values that fit a search, whether or not they are on offer. */
  async search(facet, q) {
    const query = { facet, q, limit: 12, model: this.turn.model ?? this.welcome.model };
    return (await request("attributes", { query })).attributes;
  }

  async #greet() {
    this.welcome = await request("welcome", { body: this.#opening });
  }

  async #catchUp(id) {
    const session = await request(sessionPath(id));
    if (session.turn === 1) this.#firstTurnsLeft = session.turns_left;
    this.turn = session;
    this.history = session.history;
    this.refused = session.rejected_attributes;
  }

  async #arrive(turn, history) {
    const items = turn.accepted ? [turn.accepted] : (turn.action?.items ?? []);
    if (items.some((item) => item.misses.length)) {
      this.refused = (await request(sessionPath(turn.session_id))).rejected_attributes;
    }
    this.turn = { model: this.turn?.model, ...turn };
    this.history = history;
  }

  #forget() {
    remember(this.#name, null);
    this.turn = null;
    this.history = [];
  }

  /** Runs one step at a time, and turns its failure into `trouble`. */
  async #attempt(step) {
    if (this.busy) return;
    this.busy = true;
    this.trouble = null;
    this.#changed();
    try {
      await step();
    } catch (failure) {
      this.trouble = await this.#explain(failure, () => this.#attempt(step));
    }
    this.busy = false;
    this.#changed();
  }

  async #explain(failure, retry) {
    if (failure.status === 0 && !this.welcome && !this.turn && SERVER.origin !== location.origin) {
      // To a script, a refused origin looks like a broken network.
      console.warn(`Earmark: if the server is up, add ${location.origin} to its EARMARK_ORIGINS.`);
    }
    if (failure.passing) {
      const cause = failure.status ? "The server cannot answer just now." : failure.message;
      return { message: this.turn ? `${cause} Your conversation is kept.` : cause, retry };
    }
    const known = this.turn || this.#handed || recall(this.#name);
    if ((failure.status === 404 || failure.status === 410) && known) {
      this.#forget();
      if (this.canStart) await this.#greet().catch(() => {});
      return { message: "That conversation has expired." };
    }
    return { message: failure.message };
  }
}

function sessionPath(id) {
  return `sessions/${encodeURIComponent(id)}`;
}
