// The two boxes: typed text, and its translation.

import { $, chosen, element, number } from "./elements.js";
import { Desk } from "./requests.js";

const [direction, text, translation] = ["direction", "text", "translation"].map($);
export const typing = new Desk($("status"), $("cancel"), text);

let limit = 0;
let translated = null; // the text whose translation is shown
let carried = null; // the translation that Swap put in the text box
const setAside = new Map(); // by direction, the typed text that Swap took out of the box

const length = () => [...text.value].length;
const isOutdated = () => translated !== null && translated !== text.value;
const opposite = () =>
  [...direction.options].find(({ direction: { from, to } }) => from === chosen().to && to === chosen().from);

function show(source, pieces) {
  const isFaulty = (piece) => piece.faults.length > 0;
  const marked = (piece) =>
    element("mark", [piece.text], { title: piece.doubts.join(" "), lang: chosen().to, className: isFaulty(piece) ? "fault" : "" });
  const listed = (piece) => element("li", [marked(piece), ` ${isFaulty(piece) ? "Fault: " : ""}${piece.doubts.join(" ")}`]);
  const doubtful = pieces.filter((piece) => piece.doubts.length).sort((a, b) => isFaulty(b) - isFaulty(a));
  translation.replaceChildren(...pieces.map((piece) => (piece.doubts.length ? marked(piece) : piece.text)));
  $("doubts").hidden = !doubtful.length;
  $("doubts").querySelector("ul").replaceChildren(...doubtful.map(listed));
  translated = source;
  describe();
}

function describe() {
  $("count").textContent = `${number(length())} of ${number(limit)} characters`;
  $("count").className = length() > limit ? "error" : "";
  $("outdated").textContent = isOutdated() ? "of your earlier text" : "";
  for (const part of [translation, $("doubts")]) part.classList.toggle("outdated", isOutdated());
  $("copy").disabled = !translation.textContent;
}

// Nothing that was translated, or is on its way, belongs under another direction.
function turn() {
  typing.stop();
  show(null, []);
  $("swap").hidden = !opposite();
  [text.lang, translation.lang] = [chosen().from, chosen().to];
}

// The box gets the text that was last typed in the other language, or else the translation.
function swap() {
  const other = opposite();
  const earlier = setAside.get(other.value);
  const incoming = earlier ?? (isOutdated() ? "" : translation.textContent);
  const setsAside = incoming && text.value.trim() && text.value !== carried;
  setAside.delete(other.value);
  if (setsAside) setAside.set(direction.value, text.value);
  if (incoming) [text.value, carried] = [incoming, earlier ? null : incoming];
  other.selected = true;
  direction.dispatchEvent(new Event("change"));
  if (setsAside) typing.say("Your text is kept. Swap again to get it back.");
}

async function translate() {
  const source = text.value;
  if (!source.trim()) return typing.complain("Type or paste some text first.");
  if (length() > limit) return typing.complain("The text is too long. Shorten it, or send it as a document.");
  const { from, to } = chosen();
  const body = JSON.stringify({ text: source, from, to, doubts: true, api_key: $("key").value });
  const headers = { "Content-Type": "application/json" };
  const answer = await typing.post("translate", { headers, body }, "Translating…");
  if (answer) show(source, answer.pieces);
}

async function copy() {
  try {
    await navigator.clipboard.writeText(translation.textContent);
    typing.say("Copied.");
  } catch {
    // A page without TLS has no navigator.clipboard.
    getSelection().selectAllChildren(translation);
    typing.say(document.execCommand("copy") ? "Copied." : "Press Ctrl+C to copy.");
  }
}

export function startTyping(settings) {
  limit = settings.charLimit;
  for (const [id, action] of Object.entries({ translate, swap, copy })) $(id).addEventListener("click", action);
  direction.addEventListener("change", turn);
  text.addEventListener("input", describe);
  text.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) translate();
  });
  translation.addEventListener("keydown", (event) => {
    if (event.key !== "a" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    getSelection().selectAllChildren(translation);
  });
  window.addEventListener("pageshow", describe); // Back has restored the text by then
  $("translate").disabled = false;
  turn();
}
