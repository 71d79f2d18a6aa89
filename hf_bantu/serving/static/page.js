const [form, button, direction, text, translation, status] = [
  "form", "button", "#direction", "#text", "#translation", "#status",
].map((selector) => document.querySelector(selector));

async function ask(route, options) {
  const response = await fetch(route, options).catch(() => {
    throw new Error("The server does not answer. Is it still running?");
  });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

// Text only ever goes into textContent, so none of it is read as HTML.
async function whileBusy(message, work) {
  button.disabled = true;
  status.className = "";
  status.textContent = message;
  try {
    await work();
    status.textContent = "";
  } catch (error) {
    status.className = "error";
    status.textContent = error.message;
  }
  button.disabled = false;
}

let directions = [];

form.addEventListener("submit", (event) => {
  event.preventDefault();
  whileBusy("Translating…", async () => {
    const { from, to } = directions[direction.selectedIndex];
    translation.textContent = "";
    const answer = await ask("translate", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ text: text.value, from, to }),
    });
    translation.lang = to;
    translation.textContent = answer.translation;
  });
});

text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) button.click();
});

whileBusy("", async () => {
  ({ directions } = await ask("directions"));
  direction.append(...directions.map(({ name }) => new Option(name)));
});
