// The edits that the server has yet to hear. All of them go in every message, so none is lost or overtaken.

/** @typedef {Record<string, number>} Heard  The last number that the server has had from each sender. */

const [FIRST_WAIT, LONGEST_WAIT] = [1500, 5000]; // milliseconds before a message is sent again

export class Outbox {
  constructor() {
    this.sender = Math.random().toString(36).slice(2);
    /** That of the work which the edits are for. After a lost connection, they may first reach a new session. */
    this.secret = "";
    this.count = 0;
    /** How many messages have been sent, repeats included. */
    this.messages = 0;
    /** @type {{number: number}[]} */
    this.unheard = [];
    /** @type {object | undefined} Goes with every message, until the server has recognised this tab. */
    this.greeting = undefined;
    /** @type {(message: object) => void} */
    this.transport = () => {};
    this.onChange = () => {};
    this.late = false;
    this.timer = 0;
  }

  get waiting() {
    return this.unheard.length > 0 || this.greeting !== undefined;
  }

  /** Gives the edit's number. @param {object} edit @param {number} wait  Milliseconds before it is sent again. */
  send(edit, wait = FIRST_WAIT) {
    this.unheard.push({ ...edit, number: ++this.count });
    this.flush(wait);
    return this.count;
  }

  flush(wait = FIRST_WAIT) {
    clearTimeout(this.timer);
    this.late &&= this.waiting;
    if (this.waiting) {
      this.messages++;
      this.transport({ sender: this.sender, secret: this.secret, greeting: this.greeting, edits: [...this.unheard] });
      this.timer = setTimeout(() => {
        this.late = true;
        this.flush(Math.min(2 * wait, LONGEST_WAIT));
      }, wait);
    }
    this.onChange();
  }

  /** @param {Heard} heard */
  hear(heard) {
    if (this.sender in heard) this.greeting = undefined;
    this.unheard = this.unheard.filter(({ number }) => !this.covers(heard, number));
    if (!this.waiting) this.flush();
  }

  /** Whether the server had made an edit by the time that it sent this. @param {Heard} heard @param {number} number */
  covers(heard, number) {
    return (heard[this.sender] ?? 0) >= number;
  }
}

export const outbox = new Outbox();
