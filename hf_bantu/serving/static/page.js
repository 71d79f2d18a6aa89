// Load what the server offers, and start the parts of the page.

import { $, chosen } from "./elements.js";
import { ask } from "./requests.js";
import { startTyping, typing } from "./typing.js";
import { startUploading } from "./uploading.js";

async function start() {
  let directions, settings;
  $("retry").hidden = true;
  try {
    [{ directions }, settings] = await Promise.all([ask("directions"), ask("frontend/settings")]);
  } catch (error) {
    $("retry").hidden = false;
    return typing.complain(`The languages could not be loaded. ${error.message}`);
  }
  for (const direction of directions) {
    const option = new Option(direction.name, direction.name, false, direction.name === history.state?.direction);
    $("direction").add(Object.assign(option, { direction }));
  }
  $("key-field").hidden = !settings.keyRequired;
  startTyping(settings);
  startUploading(settings);
}

$("retry").addEventListener("click", start);
$("direction").addEventListener("change", () => history.replaceState({ direction: chosen().name }, "")); // for Back
start();
