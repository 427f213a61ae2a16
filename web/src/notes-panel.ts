// <toolgate-notes>: lets the user write notes, see how the gate reads them, and remove them. It reads none itself.

import { element, FollowingElement, visible, withAttributes } from "./dom.js";
import { messageOf } from "./errors.js";
import type { Gate } from "./gate.js";
import { STYLE } from "./notes-panel-style.js";
import type { Note } from "./notes.js";
import { READING_STYLE, readingView, showIn } from "./reading-view.js";
import type { NoteReading } from "./types.js";

/** The `detail` of the panel's `change` event: the note that the user has added or removed. */
export interface NoteChange {
  text: string;
  added: boolean;
}

const DAY_MS = 86_400_000;

const ENGLISH = {
  field: "A note on what the assistant may do",
  hint: "Don't delete anything",
  add: "Add",
  list: "Your notes",
  empty: "You have no notes yet.",
  remove: "Remove",
};

const CHINESE: typeof ENGLISH = {
  field: "备注：助手可以做什么",
  hint: "不要删除任何内容",
  add: "添加",
  list: "你的备注",
  empty: "还没有备注。",
  remove: "移除",
};

export class NotesPanel extends FollowingElement<NoteChange> {
  // The form is never drawn anew, so what the user is typing outlasts every change.
  readonly #field = withAttributes(element("input", "field"), { autocomplete: "off", "aria-describedby": "preview" });
  readonly #add = element("button", "add");
  readonly #preview = withAttributes(element("div", "preview"), { id: "preview", role: "status" });
  readonly #notes = element("div", "notes");
  #gate: Gate | undefined;
  #nextEnd: ReturnType<typeof setTimeout> | undefined;

  constructor() {
    super();
    const form = element("form", "form", this.#field, this.#add);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#addTyped();
    });
    this.#field.addEventListener("input", () => this.#showPreview());
    this.root.adoptedStyleSheets = [READING_STYLE, STYLE];
    this.root.append(form, this.#preview, this.#notes);
  }

  /** Shows this gate's notes from now on, and adds and lifts them. */
  follow(gate: Gate): void {
    this.#gate = gate;
    this.keepUpWith(gate, () => this.render());
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    clearTimeout(this.#nextEnd);
  }

  get #words(): typeof ENGLISH {
    return this.isChinese ? CHINESE : ENGLISH;
  }

  protected render(): void {
    withAttributes(this.#field, { "aria-label": this.#words.field, placeholder: this.#words.hint });
    this.#add.textContent = this.#words.add;
    this.#add.disabled = !this.#gate;
    this.#showPreview();
    if (this.#gate) this.#showNotes(this.#gate);
  }

  #readingOf(gate: Gate, note: Note | string): NoteReading | string {
    try {
      return gate.explainNote(note, this.isChinese ? "zh" : "en");
    } catch (error) {
      return messageOf(error);
    }
  }

  #showPreview(): void {
    const [gate, text] = [this.#gate, this.#field.value.trim()];
    showIn(this.#preview, gate && text ? readingView(this.#readingOf(gate, text), this.isChinese) : undefined);
  }

  #addTyped(): void {
    const text = this.#field.value.trim();
    if (!text) return;
    try {
      this.#gate?.addNote(text);
    } catch (error) {
      showIn(this.#preview, readingView(messageOf(error), this.isChinese));
      return;
    }
    this.#field.value = "";
    this.#showPreview();
    this.report({ text, added: true });
  }

  #showNotes(gate: Gate): void {
    const removers = () => [...this.#notes.querySelectorAll("button")];
    const focused = removers().findIndex((button) => button === this.root.activeElement);
    const notes = gate.notes.map((note) => ({ text: note.text, reading: this.#readingOf(gate, note) }));
    const rows = notes.map(({ text, reading }) => this.#row(gate, text, reading));
    const list = withAttributes(element("ul", "list", ...rows), { "aria-label": this.#words.list });
    this.#notes.replaceChildren(rows.length > 0 ? list : element("p", "empty", this.#words.empty));
    if (focused >= 0) (removers()[Math.min(focused, rows.length - 1)] ?? this.#field).focus();
    this.#redrawAtNextEnd(notes.map(({ reading }) => reading));
  }

  #redrawAtNextEnd(readings: (NoteReading | string)[]): void {
    const ends = readings.flatMap((reading) => (typeof reading === "string" ? [] : (reading.until ?? [])));
    const waits = ends.map((end) => Date.parse(end) - Date.now()).filter((wait) => wait > 0);
    clearTimeout(this.#nextEnd);
    // `setTimeout` fires at once for a wait of weeks.
    if (this.isConnected && waits.length > 0)
      this.#nextEnd = setTimeout(() => this.render(), Math.min(...waits, DAY_MS));
  }

  #row(gate: Gate, text: string, reading: NoteReading | string): HTMLElement {
    const remove = element("button", "remove", this.#words.remove);
    withAttributes(remove, { "aria-label": `${this.#words.remove}: ${visible(text)}` });
    // A second click, or a key that is held, would lift the note that has just moved into this one's place.
    remove.addEventListener("keydown", (event) => {
      if (event.repeat && event.key === "Enter") event.preventDefault();
    });
    remove.addEventListener("click", ({ detail: clicks }) => {
      if (clicks <= 1 && gate.liftNote(text)) this.report({ text, added: false });
    });
    return element("li", "note", element("p", "text", visible(text)), remove, readingView(reading, this.isChinese));
  }
}

declare global {
  interface HTMLElementTagNameMap {
    "toolgate-notes": NotesPanel;
  }
}

if (!customElements.get("toolgate-notes")) customElements.define("toolgate-notes", NotesPanel);
