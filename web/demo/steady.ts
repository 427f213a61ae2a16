/** Not the focused element: Safari gives a button no focus on a click. */
let touched: EventTarget | null = null;
for (const type of ["pointerdown", "focusin"]) addEventListener(type, ({ target }) => (touched = target));

/** Draws, and then scrolls so that the control which the visitor last used is where it was. */
export function steadily(draw: () => void): void {
  const place = () => (touched instanceof Element ? touched.getClientRects()[0] : undefined);
  const before = place();
  draw();
  const after = place();
  if (before && after && before.bottom > 0 && before.top < innerHeight) scrollBy(0, after.top - before.top);
}
