/** A constructed sheet needs no `unsafe-inline`. Pages restyle it through the variables, or `::part()`. */
export const STYLE = new CSSStyleSheet();
STYLE.replaceSync(`
  :host {
    --muted: var(--tg-muted, light-dark(#5a606c, #9fa8b8));
    --line: var(--tg-line, light-dark(#e2e2dd, #29303c));
    --on: var(--tg-approve, light-dark(#116b3a, #62d996));
    --off: var(--tg-person, light-dark(#8a4b00, #f7c162));
    --danger: var(--tg-deny, light-dark(#b3202c, #ff949a));
    display: block;
    overflow-wrap: anywhere;
  }
  :host([hidden]) { display: none; }
  ul, p { margin: 0; padding: 0; list-style: none; }
  p:empty { display: none; }
  code { font-family: var(--tg-mono, ui-monospace, monospace); }
  li { display: grid; gap: .35em; padding: .8em 0; }
  li + li { border-top: 1px solid var(--line); }
  [part~=head] { display: flex; align-items: center; gap: .6em; }
  [part~=name] { flex: 1; font-size: .9em; font-weight: 600; }
  [part~=status] { max-width: 40%; color: var(--off); font-size: .8em; font-weight: 600; }
  [part~=enabled] [part~=status] { color: var(--on); }
  [part~=description] { color: var(--muted); font-size: .9em; }
  [part~=tags] { display: flex; flex-wrap: wrap; align-items: baseline; gap: .3em .5em; color: var(--muted); font-size: .8em; }
  [part~=annotation] { padding: 0 .6em; border: 1px solid var(--line); border-radius: 1em; }
  [part~=destructive] { border-color: currentColor; color: var(--danger); }
  [part~=reason] { padding-inline-start: .7em; border-inline-start: 2px solid var(--off); font-size: .85em; }
  [part~=code] { display: block; color: var(--off); }
  button {
    flex: none; width: 40px; height: 24px; padding: 2px; border: 1px solid var(--muted); border-radius: 12px;
    background: none; color: var(--muted); cursor: pointer;
  }
  button::before { content: ""; display: block; width: 0; border: 9px solid; border-radius: 50%; }
  button[aria-pressed=true]::before { margin-inline-start: auto; }
  [part~=enabled] button { border-color: var(--on); background: var(--on); color: var(--tg-surface, Canvas); }
  button:focus-visible { outline: 2px solid var(--tg-accent, Highlight); outline-offset: 2px; }
`);
