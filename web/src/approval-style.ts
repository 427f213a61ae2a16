/** Pages restyle it through the variables of the tools panel, or `::part()`. */
export const STYLE = new CSSStyleSheet();
STYLE.replaceSync(`
  :host {
    --muted: var(--tg-muted, light-dark(#5a606c, #9fa8b8));
    --line: var(--tg-line, light-dark(#e2e2dd, #29303c));
    --ask: var(--tg-person, light-dark(#8a4b00, #f7c162));
    display: block;
    overflow-wrap: anywhere;
  }
  :host([hidden]) { display: none; }
  [part~=question] {
    display: grid; gap: .6em; padding: 1em; border: 1px solid var(--ask); border-radius: 10px;
    background: var(--tg-surface, Canvas); color: var(--tg-text, CanvasText);
  }
  p, dl, dd { margin: 0; }
  code, dt, dd { font-family: var(--tg-mono, ui-monospace, monospace); font-size: .9em; }
  [part~=title] { color: var(--ask); font-size: 1.1em; font-weight: 700; }
  [part~=description] { font-weight: 600; }
  [part~=description]:empty, [part~=waiting]:empty { display: none; }
  dl { display: grid; gap: .15em; max-height: 35vh; padding: .6em; overflow: auto; border: 1px solid var(--line); border-radius: 6px; }
  dt, [part~=waiting] { color: var(--muted); }
  dd { white-space: pre-wrap; }
  dd + dt { margin-top: .4em; }
  [part~=answers] { display: flex; flex-wrap: wrap; align-items: center; justify-content: end; gap: .6em; }
  [part~=waiting] { margin-inline-end: auto; font-size: .9em; }
  button {
    min-width: 6em; min-height: 44px; padding: 0 1em; border: 1px solid var(--muted); border-radius: 8px;
    background: none; color: inherit; font: inherit; font-weight: 600; cursor: pointer;
  }
  [part~=allow] { border-color: transparent; background: var(--ask); color: var(--tg-surface, Canvas); }
  [aria-disabled=true] { opacity: .6; cursor: default; }
  :focus-visible { outline: 2px solid var(--tg-accent, Highlight); outline-offset: 2px; }
`);
