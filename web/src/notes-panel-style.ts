/** Pages restyle it through the variables of the tools panel, or `::part()`. */
export const STYLE = new CSSStyleSheet();
STYLE.replaceSync(`
  :host {
    --muted: var(--tg-muted, light-dark(#5a606c, #9fa8b8));
    --line: var(--tg-line, light-dark(#e2e2dd, #29303c));
    --accent: var(--tg-accent, light-dark(#4338ca, #a9b1ff));
    display: block;
    overflow-wrap: anywhere;
  }
  :host([hidden]) { display: none; }
  ul, p { margin: 0; padding: 0; list-style: none; }
  form { display: flex; gap: .5em; }
  input, button {
    box-sizing: border-box; min-height: 44px; padding: 0 .8em; border: 1px solid var(--muted); border-radius: 8px;
    background: none; color: inherit; font: inherit;
  }
  /* A phone zooms in on a field with smaller text. */
  input { flex: 1; width: 0; font-size: max(1em, 16px); text-overflow: ellipsis; }
  ::placeholder { color: var(--muted); }
  button { font-weight: 600; white-space: nowrap; cursor: pointer; }
  :disabled { opacity: .6; cursor: default; }
  :focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
  [part~=add] { border-color: transparent; background: var(--accent); color: var(--tg-surface, Canvas); }
  [part~=preview] > p, [part~=empty] { margin-top: .75em; }
  [part~=empty] { color: var(--muted); font-size: .9em; }
  li {
    display: grid; grid-template-columns: minmax(0, 1fr) auto; align-items: center; gap: 0 .5em;
    margin-top: .8em; padding-top: .3em; border-top: 1px solid var(--line);
  }
  [part~=text] { font-weight: 600; white-space: pre-wrap; unicode-bidi: plaintext; }
  [part~=remove] { padding: 0 .3em; border: 0; color: var(--muted); font-size: .85em; text-decoration: underline; }
  li > [part~=reading] { grid-column: 1 / -1; }
`);
