// Building the page. Every string goes in as text.

import { ApiError, isSignedIn, signOut } from "./api.js";

const FAREWELL = "toolgate.farewell";

let isAboutOutage = false;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} className
 * @param {(click: MouseEvent) => unknown} action
 * @param {(Node | string)[]} children
 */
export function button(className, action, ...children) {
  const made = element("button", className, ...children);
  made.type = "button";
  made.addEventListener("click", (click) => attempt(() => action(click)));
  return made;
}

/**
 * @param {string} className
 * @param {string} address
 * @param {(Node | string)[]} children
 */
export function link(className, address, ...children) {
  return Object.assign(element("a", className, ...children), { href: address });
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export function field(form, name) {
  const value = new FormData(form).get(name);
  return typeof value === "string" ? value.trim() : "";
}

/**
 * Spells out the characters that are invisible or reorder text, so that a call reads as it runs.
 * @param {string} text
 */
export function visible(text) {
  const hidden = /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
  return text.replace(hidden, (character) => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`);
}

/** @param {unknown} error */
export function sentenceOf(error) {
  const message = error instanceof Error ? error.message : "";
  return message && `${message.charAt(0).toUpperCase()}${message.slice(1)}.`;
}

/**
 * @param {HTMLElement} line
 * @param {string} text Empty hides the line.
 */
export function say(line, text) {
  // Set again, an alert would be read out again.
  if (line.textContent !== text) line.textContent = text;
  line.hidden = !text;
}

/**
 * Starts afresh if the error is that the key no longer works, and keeps the cause for the sign-in form.
 * @param {unknown} error
 */
export function leaveIfRefused(error) {
  if (!(error instanceof ApiError && error.status === 401 && isSignedIn())) return;
  signOut();
  sessionStorage.setItem(FAREWELL, `You were signed out: ${error.message}.`);
  location.reload();
}

export function showFarewell() {
  say(byId("problem", HTMLElement), sessionStorage.getItem(FAREWELL) ?? "");
  sessionStorage.removeItem(FAREWELL);
}

/** @param {unknown} [error] None takes the message away. */
function showProblem(error) {
  isAboutOutage = error instanceof ApiError && error.isPassing;
  say(byId("problem", HTMLElement), sentenceOf(error));
  leaveIfRefused(error);
}

/** What was said of a service that was away no longer holds. */
export function forgetOutage() {
  if (isAboutOutage) showProblem();
}

/**
 * Runs what the person asked for, and shows why if it fails.
 * @param {() => unknown} action
 */
export function attempt(action) {
  showProblem();
  Promise.resolve().then(action).catch(showProblem);
}
