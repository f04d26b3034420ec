// Shows what wych sends, and sends what the user does. The only HTML that it sets is wych's own.

import { record } from "./microphone.js";

/**
 * @typedef {{slot: number, label: string, detail: string, ticked: boolean | null}} Choice
 * @typedef {{id: string, title: string, html: string, choices: Choice[], wants: string | null}} Question
 * @typedef {{title: string, mode: string, facts: string, activity: string, waiting: string[],
 *   question: Question | null}} Panel
 * @typedef {{from?: number, keep?: number, items?: string[], panel?: Panel, error?: string,
 *   taken?: boolean, heard?: string, unheard?: string}} Frame
 */

/** wych speaks at least every 15 s. */
const SILENCE_MS = 40_000;
const LONGEST_WAIT_MS = 5000;
/** A question appears unannounced, perhaps under a finger that was aiming at something else. */
const QUIET_MS = 400;

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
const draft = /** @type {HTMLTextAreaElement} */ (part("draft"));
const [scroller, list] = [part("scroller"), part("items")];

/** @type {WebSocket | null} Set while wych is heard on it. */
let socket = null;
/** @type {string[]} */
const items = [];
/** @type {Question | null} */
let question = null;
let askedAt = 0;
let firstStale = Infinity;
/** @type {(string | null)[]} For each request that wych has yet to take, the text in it. */
let untaken = [];
/** @type {(() => Promise<ArrayBuffer>) | null} */
let finishRecording = null;
/** @type {ArrayBuffer | null} Kept until it has been transcribed. */
let speech = null;

/** @param {string} text */
function complain(text) {
  part("trouble").textContent = text;
}

/** @param {string} text */
function setDraft(text) {
  draft.value = text;
  draft.style.height = "auto";
  draft.style.height = `${draft.scrollHeight + 2}px`;
}

/** Keeps the end in view through a change, if it was. @param {() => void} change */
function following(change) {
  const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 60;
  change();
  if (isAtEnd) scroller.scrollTop = scroller.scrollHeight;
}

function paint() {
  while (list.children.length > items.length) list.lastElementChild?.remove();
  for (let at = firstStale; at < items.length; at++) {
    const node = list.children[at] ?? list.appendChild(document.createElement("div"));
    node.innerHTML = items[at];
    for (const link of node.querySelectorAll("a")) link.target = "_blank";
  }
  firstStale = Infinity;
}

/** @param {Choice} choice @param {string} id */
function button({ slot, label, detail, ticked }, id) {
  const node = document.createElement("button");
  node.append(ticked === null ? label : `${ticked ? "☑" : "☐"} ${label}`);
  node.appendChild(document.createElement("small")).textContent = detail;
  node.onclick = () => request({ type: "choose", question: id, slot });
  node.disabled = true;
  setTimeout(() => (node.disabled = false), askedAt + QUIET_MS - Date.now());
  return node;
}

/** @param {Panel} panel */
function show(panel) {
  document.title = `${panel.question ? "● " : ""}${panel.title} · wych`;
  for (const id of /** @type {const} */ (["title", "mode", "facts", "activity"])) {
    part(id).textContent = panel[id];
  }
  part("waiting").textContent = panel.waiting.join("\n");
  part("mode").hidden = false;
  part("busy").hidden = !panel.activity || !!panel.question;
  part("question").hidden = !panel.question;
  draft.placeholder = panel.question?.wants ?? (panel.activity ? "Steer wych" : "Ask wych");
  const asked = panel.question;
  if (asked && asked.id !== question?.id) {
    askedAt = Date.now();
    part("asked").textContent = asked.title;
    part("about").innerHTML = asked.html;
  }
  if (asked && JSON.stringify(asked) !== JSON.stringify(question)) {
    part("choices").replaceChildren(...asked.choices.map((it) => button(it, asked.id)));
  }
  question = asked;
}

/** @param {Frame} frame */
function receive({ from, keep, items: fresh, panel, error, taken, heard, unheard }) {
  if (from !== undefined && fresh) {
    if (fresh.length) fresh[0] = (items[from] ?? "").slice(0, keep) + fresh[0];
    items.splice(from, Infinity, ...fresh);
    if (firstStale === Infinity) requestAnimationFrame(() => following(paint));
    firstStale = Math.min(firstStale, from);
  }
  if (panel) following(() => show(panel));
  if (taken) untaken.shift();
  if (error) complain(error);
  if (unheard) complain(`${unheard} The microphone button tries again.`);
  if (heard !== undefined) {
    speech = null;
    complain(heard ? "" : "No speech was heard.");
    setDraft(`${draft.value} ${heard}`.trim());
  }
}

/** @param {{type: string, text?: string, question?: string, slot?: number}} body */
function request(body) {
  if (!socket) return false;
  socket.send(JSON.stringify(body));
  untaken.push(body.text ?? null);
  complain("");
  return true;
}

function send() {
  const text = draft.value.trim();
  const kind = question?.wants ? { type: "say", question: question.id } : { type: "prompt" };
  if (text && request({ ...kind, text })) {
    setDraft("");
    scroller.scrollTop = scroller.scrollHeight;
  }
}

async function speak() {
  try {
    if (finishRecording) {
      const finish = finishRecording;
      finishRecording = null;
      speech = await finish();
    } else if (!speech) {
      finishRecording = await record();
    }
    if (speech && socket) {
      complain("Transcribing…");
      socket.send(speech);
    }
  } catch (error) {
    complain(`Cannot use the microphone: ${error}`);
  }
  part("speak").setAttribute("aria-pressed", String(!!finishRecording));
}

/** @param {string} address @param {string} token @param {number} wait */
function connect(address, token, wait) {
  const line = new WebSocket(address);
  let timer = setTimeout(drop, SILENCE_MS);
  let refusal = "";
  function drop() {
    clearTimeout(timer);
    line.onmessage = line.onclose = socket = null;
    line.close();
    // It may or may not have arrived, which the transcript will show.
    setDraft([...untaken, draft.value].filter(Boolean).join("\n"));
    untaken = [];
    complain(refusal || "Not connected; trying again. If wych was restarted, use its new link.");
    setTimeout(connect, wait, address, token, Math.min(wait * 2, LONGEST_WAIT_MS));
  }
  line.onopen = () => line.send(token);
  line.onclose = drop;
  line.onmessage = ({ data }) => {
    clearTimeout(timer);
    timer = setTimeout(drop, SILENCE_MS);
    /** @type {Frame} */
    const frame = JSON.parse(data);
    refusal = frame.error ?? "";
    if (!socket && !refusal) {
      complain("");
      [socket, wait] = [line, 250];
    }
    receive(frame);
  };
}

async function start() {
  const token = location.hash.slice(1);
  if (!isSecureContext) return complain("This page needs HTTPS, and sends nothing without it.");
  if (!token) return complain("This link lacks its token. /rc in wych shows the whole link.");
  const hash = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(token));
  const room = [...new Uint8Array(hash)].map((it) => it.toString(16).padStart(2, "0")).join("");
  connect(new URL(`ws/${room}`, location.href).href.replace(/^http/, "ws"), token, 250);
}

part("send").onclick = send;
part("speak").onclick = speak;
part("stop").onclick = () => request({ type: "interrupt" });
part("mode").onclick = () => request({ type: "cycle_mode" });
draft.oninput = () => following(() => setDraft(draft.value));
/** @param {KeyboardEvent} event */
draft.onkeydown = (event) => {
  const hasKeyboard = matchMedia("(hover: hover)").matches;
  if (event.key === "Enter" && hasKeyboard && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    send();
  }
};
addEventListener("hashchange", () => location.reload());
start();
