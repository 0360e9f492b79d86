// The query box: PartiQL with Cleave's extensions, under the rights of the page's key.

import { call } from "./api.js";
import { byId, counted, element, valueText } from "./view.js";

const ROWS_SHOWN = 200;
const buttons = ["run", "explain", "analyze", "next-page"].map(byId);
const statement = byId("statement");
let suggestion = "";
let keyNames = [];
let rest = null; // what "Next page" leads to

// Offers a first query on the table, unless the user has typed their own.
export function suggestQuery(table, key) {
  keyNames = key;
  const offered = `SELECT * FROM "${table}" LIMIT 20`;
  if (offered !== suggestion && statement.value === suggestion) statement.value = offered;
  suggestion = offered;
}

function itemTable(items) {
  const names = [...new Set(items.flatMap(Object.keys))];
  const first = ["topic", ...keyNames].filter((name) => names.includes(name));
  const columns = [...new Set([...first, ...names])];
  const cell = (item, name) => element("td", "", Object.hasOwn(item, name) ? valueText(item[name]) : "");
  const head = element("tr", "", ...columns.map((name) => element("th", "", name)));
  const rows = items.map((item) => element("tr", "", ...columns.map((name) => cell(item, name))));
  return element("table", "", head, ...rows);
}

function showPage(text, items, token) {
  const shown = items.slice(0, ROWS_SHOWN);
  const nothing = element("p", "quiet", token ? "No items on this page." : "Done. No items.");
  byId("result").replaceChildren(shown.length > 0 ? itemTable(shown) : nothing);
  rest = { text, items: items.slice(ROWS_SHOWN), token };
  byId("next-page").hidden = rest.items.length === 0 && !token;
}

async function execute(text, token) {
  for (const button of buttons) button.disabled = true;
  const started = performance.now();
  try {
    const request = { Statement: text, CleaveExtensions: true, NextToken: token };
    const { reply, headers } = await call("DynamoDB_20120810.ExecuteStatement", request);
    const items = reply.Items ?? [];
    const [shards, rows] = ["shards", "rows-read"].map((name) => Number(headers.get(`x-cleave-${name}`)));
    const cost = shards > 0 ? [`${counted(shards, "shard")} asked`, `${counted(rows, "row")} read`] : [];
    byId("cost").textContent = [...cost, `${Math.round(performance.now() - started)} ms`].join(" · ");
    showPage(text, items, reply.NextToken);
  } catch (error) {
    byId("cost").textContent = "";
    byId("next-page").hidden = true;
    byId("result").replaceChildren(element("p", "bad", `${error.name}: ${error.message}`));
  }
  for (const button of buttons) button.disabled = false;
}

const explain = (prefix) => execute(prefix + statement.value.replace(/^\s*explain\s+(analyze\s+)?/i, ""));

byId("run").addEventListener("click", () => execute(statement.value));
byId("explain").addEventListener("click", () => explain("EXPLAIN "));
byId("analyze").addEventListener("click", () => explain("EXPLAIN ANALYZE "));
byId("next-page").addEventListener("click", () =>
  rest.items.length > 0 ? showPage(rest.text, rest.items, rest.token) : execute(rest.text, rest.token),
);
statement.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("run").click();
});
