// A document: choosing its column, sending it, and fetching what comes back.

import { $, chosen, element, number } from "./elements.js";
import { Desk } from "./requests.js";

const [file, column] = ["file", "column"].map($);
const uploading = new Desk($("file-status"), $("file-cancel"), file);
const CHOOSE = "Choose the column to translate.";

let settings = {};
let columnsAreFor = null; // the direction, which decides the column that is found by its name

const mebibytes = () => `${settings.fileLimit / 2 ** 20} MiB`;
const isTable = () => settings.tableFormats.some((suffix) => file.value.toLowerCase().endsWith(suffix));
const short = (text) => (text.length > 30 ? `${text.slice(0, 30)}…` : text);

async function send(route, fields, doing) {
  const [given] = file.files;
  if (!given) return uploading.complain("Choose a document first.");
  if (given.size > settings.fileLimit) return uploading.complain(`The file is over ${mebibytes()}. Divide it.`);
  const common = { file: given, source: chosen().from, target: chosen().to, api_key: $("key").value };
  const body = new FormData();
  for (const [name, value] of Object.entries({ ...common, ...fields })) body.append(name, value);
  return uploading.post(route, { body }, `${doing} ${given.name}…`);
}

// Gives whether the table could be read.
async function offerColumns() {
  const [direction, earlier] = [chosen(), column.value];
  const table = await send("columns", {}, "Reading");
  if (!table) return false;
  // With no column given, the server finds the source language's own in each sheet.
  const first = table.default ? new Option(short(table.default), "") : new Option("Choose…", "");
  const named = table.names.filter((name) => name !== table.default).map((name) => new Option(short(name), name));
  const numbered = table.first_row.map(
    (cell, index) => new Option(`No. ${index + 1}, starting with “${short(cell)}”`, index + 1),
  );
  column.replaceChildren(
    element("optgroup", [first, ...named], { label: "By its name in the header" }),
    element("optgroup", numbered, { label: "No header: translate the first row too" }),
  );
  column.value = [...column.options].some(({ value }) => value === earlier) ? earlier : "";
  column.required = !table.default;
  $("column-field").hidden = false;
  columnsAreFor = direction;
  if (column.required && !column.value) uploading.say(CHOOSE);
  return true;
}

function chooseFile() {
  uploading.stop();
  column.replaceChildren();
  $("column-field").hidden = true;
  columnsAreFor = null;
  if (isTable()) offerColumns();
}

async function upload() {
  if (isTable()) {
    if (columnsAreFor !== chosen() && !(await offerColumns())) return;
    if (column.required && !column.value) return uploading.complain(CHOOSE);
  }
  const [[given], direction] = [file.files, chosen()];
  $("downloads").hidden = $("untranslated").hidden = true;
  const answer = await send("translate_file", { column: column.value }, "Translating");
  if (!answer) return;
  // Behind a proxy, the server does not know its own address.
  const nearby = (url) => `download_file/${url.split("/").pop()}`;
  $("download").href = nearby(answer.translatedFileUrl);
  $("download").textContent = `Download the translation of ${given.name} (${direction.name})`;
  $("review").href = nearby(answer.reviewSheetUrl);
  $("downloads").hidden = false;
  showUntranslated(answer.untranslated);
  const [doubtful, faulty] = [answer.doubtfulSentences, answer.faultySentences];
  const findings = doubtful && `Sentences with faults: ${number(faulty)}. Others that may be wrong: ${number(doubtful - faulty)}.`;
  uploading.say(["Done.", findings, answer.distance].filter(Boolean).join(" "));
}

function showUntranslated(groups) {
  const listed = ({ reason, count, excerpts }) => {
    const more = count > excerpts.length ? [`and ${number(count - excerpts.length)} more`] : [];
    const texts = [...excerpts.map((excerpt) => `“${excerpt}”`), ...more].map((text) => element("li", [text]));
    return element("li", [`${reason}: ${number(count)}`, element("ul", texts)]);
  };
  $("untranslated").hidden = !groups.length;
  $("untranslated").querySelector("ul").replaceChildren(...groups.map(listed));
}

// Ask first, so that a link that has expired does not lead away from the page and its text.
async function download(event) {
  event.preventDefault();
  const { href } = event.currentTarget;
  const response = await fetch(href, { method: "HEAD" }).catch(() => null);
  if (response?.ok) return element("a", [], { href, download: "" }).click();
  if (response?.status !== 404) return uploading.complain("The server does not answer. Try the link again soon.");
  $("downloads").hidden = true;
  uploading.complain("The link has expired. Translate the document again.");
}

export function startUploading(serverSettings) {
  settings = serverSettings;
  file.accept = settings.supportedFilesFormat.join();
  $("formats").textContent = `${settings.supportedFilesFormat.join(" ")}, up to ${mebibytes()}`;
  file.addEventListener("change", chooseFile);
  column.addEventListener("change", () => uploading.isBusy || uploading.say(""));
  $("direction").addEventListener("change", () => isTable() && !uploading.isBusy && offerColumns());
  $("upload").addEventListener("click", upload);
  for (const link of [$("download"), $("review")]) link.addEventListener("click", download);
  $("upload").disabled = false;
}
