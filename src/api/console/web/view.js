// Builds elements and words figures. Text only ever becomes text nodes, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child !== undefined && child !== false));
  return made;
}

export function styled(made, style) {
  Object.assign(made.style, style);
  return made;
}

// Leaves the page alone if nothing changed, so that focus and selections last between polls.
export function fill(parent, children) {
  const same =
    children.length === parent.childNodes.length &&
    children.every((child, index) => child.isEqualNode(parent.childNodes[index]));
  if (!same) parent.replaceChildren(...children);
}

// One line, with the whole text in a tooltip.
export function keyLabel(text) {
  const label = element("span", "key", text);
  label.title = text;
  return label;
}

export const number = (value) => Math.round(value).toLocaleString("en-US");
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (fraction) => `${(100 * fraction).toFixed(1)}%`;

export function size(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${units[power]}`;
}

const PALETTE = ["#3b7dd8", "#f0913a", "#3fa66b", "#d9534f", "#8e6bc9", "#39b3c0", "#e3c13b", "#d872ad"];

// A shard keeps its colour for good, since ids are never used again.
export const shardColour = (id) =>
  PALETTE[id - 1] ?? `hsl(${(id * 137.508) % 360}, 48%, ${[40, 56, 70][id % 3]}%)`;

// A DynamoDB value, as PartiQL would write it. At the top, a string needs no quotes.
export function valueText(value, nested = false) {
  const [[type, content]] = Object.entries(value);
  const quoted = (text) => `'${text.replaceAll("'", "''")}'`;
  switch (type) {
    case "S":
      return nested ? quoted(content) : content;
    case "NULL":
      return "NULL";
    case "L":
      return `[${content.map((each) => valueText(each, true)).join(", ")}]`;
    case "M": {
      const members = Object.entries(content);
      return `{${members.map(([name, each]) => `${quoted(name)}: ${valueText(each, true)}`).join(", ")}}`;
    }
    case "SS":
    case "NS":
    case "BS":
      return `<<${content.map((each) => valueText({ [type[0]]: each }, true)).join(", ")}>>`;
    default:
      return String(content);
  }
}
