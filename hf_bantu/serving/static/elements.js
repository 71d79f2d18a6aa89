// What all parts of the page use.

export const $ = (id) => document.getElementById(id);
export const number = (value) => value.toLocaleString("en");

// Text only ever goes into text nodes, so none of it is read as HTML.
export function element(tag, content, properties) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...content);
  return made;
}

// The direction that is chosen: { from, to, name }.
export const chosen = () => $("direction").selectedOptions[0].direction;
