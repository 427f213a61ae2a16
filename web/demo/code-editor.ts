import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { bracketMatching, HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes/mode/toml";
import { Compartment, EditorState, type Extension, type Range, type Text } from "@codemirror/state";
import { Decoration, EditorView, highlightSpecialChars, keymap, lineNumbers, WidgetType } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import type { Problem } from "toolgate";

export type Remark = Omit<Problem, "source">;

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--tg-accent)" },
  { tag: tags.string, color: "light-dark(#0b6158, #84dccf)" },
  { tag: [tags.number, tags.bool, tags.null, tags.atom], color: "var(--tg-person)" },
  { tag: [tags.comment, tags.punctuation], color: "var(--tg-muted)" },
]);

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "0.8125rem" },
  "&.cm-focused": { outline: "2px solid var(--tg-accent)", outlineOffset: "-2px" },
  ".cm-scroller": { fontFamily: "var(--tg-mono)", lineHeight: "1.6" },
  ".cm-content": { padding: "0.75rem 0", caretColor: "var(--tg-text)" },
  ".cm-gutters": { border: "0", padding: "0 0.4rem", background: "none", color: "var(--tg-muted)" },
  ".error": { "--tone": "var(--tg-deny)", background: "var(--tg-deny-soft)" },
  ".warning": { "--tone": "var(--tg-person)", background: "var(--tg-person-soft)" },
  ".remark": {
    padding: "0.3rem 0.6rem",
    borderLeft: "3px solid var(--tone)",
    color: "var(--tone)",
    fontFamily: "var(--tg-sans)",
  },
});

class RemarkWidget extends WidgetType {
  constructor(
    readonly text: string,
    readonly kind: string,
  ) {
    super();
  }

  override eq(other: RemarkWidget): boolean {
    return other.text === this.text && other.kind === this.kind;
  }

  toDOM(): HTMLElement {
    return Object.assign(document.createElement("div"), { className: `remark ${this.kind}`, textContent: this.text });
  }
}

function decorate({ is_error, line, message, help }: Remark, text: Text): Range<Decoration>[] {
  const { from, to } = text.line(Math.min(Math.max(line ?? 1, 1), text.lines));
  const kind = is_error ? "error" : "warning";
  const widget = new RemarkWidget(help ? `${message} (${help})` : message, kind);
  return [Decoration.line({ class: kind }).range(from), Decoration.widget({ widget, block: true, side: 1 }).range(to)];
}

/** CodeMirror, with the gate's errors under the lines that they are about. */
export class CodeEditor {
  readonly #view: EditorView;
  readonly #remarks = new Compartment();
  readonly #extensions: Extension;

  constructor(host: HTMLElement, label: string, syntax: "json" | "toml", onEdit: (text: string) => void) {
    this.#extensions = [
      lineNumbers(),
      history(),
      highlightSpecialChars(),
      bracketMatching(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
      syntax === "json" ? json() : StreamLanguage.define(toml),
      syntaxHighlighting(colours),
      theme,
      this.#remarks.of([]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) onEdit(state.doc.toString());
      }),
    ];
    // In a shadow root CodeMirror adopts its style sheet, where it would otherwise add an inline one.
    this.#view = new EditorView({ parent: host.attachShadow({ mode: "open" }), extensions: this.#extensions });
  }

  /** Another text starts with no history, so undoing never goes back past it. */
  setText(doc: string): void {
    if (this.#view.state.doc.toString() === doc) return;
    this.#view.setState(EditorState.create({ doc, extensions: this.#extensions }));
  }

  setRemarks(remarks: Remark[]): void {
    const decorations = EditorView.decorations.compute(["doc"], ({ doc }) => {
      const ranges = remarks.flatMap((remark) => decorate(remark, doc));
      return Decoration.set(ranges, true);
    });
    this.#view.dispatch({ effects: this.#remarks.reconfigure(decorations) });
  }
}
