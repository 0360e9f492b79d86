// Polls the router, and keeps the page in step with it.

import { Refusal, admin, canSign, useKey } from "./api.js";
import { MapFigure, SALTED, heatColour } from "./map.js";
import { schemeText, showHot, showMoves, showShards } from "./panels.js";
import { suggestQuery } from "./query.js";
import { byId, counted, element, fill, number, shardColour, size, styled } from "./view.js";

const POLL_MS = 1000;
// On a cluster that is slow to count, the page rests this many times as long as it took.
const REST_RATIO = 5;
const REST_MS_MAX = 10000;

const mapFigure = new MapFigure(byId("map"), "hash →");
const targetFigure = new MapFigure(byId("target"), "");
let byHeat = false;
let latest = null;
const poll = { timer: 0, number: 0 };

function showTrouble(message) {
  byId("trouble").textContent = message;
  byId("trouble").hidden = !message;
}

function showHealth(text, kind) {
  Object.assign(byId("health"), { textContent: text, className: `pill ${kind}`, hidden: false });
}

function showHeader({ version, shards, moves, paused }, tables) {
  const bytes = shards.reduce((sum, shard) => sum + shard.bytes, 0);
  const counts = [counted(shards.length, "shard"), counted(tables.size, "table"), size(bytes)];
  byId("summary").textContent = [version, ...counts].join(" · ");
  const down = shards.filter((shard) => !shard.up).length;
  if (down > 0) showHealth(`${counted(down, "shard")} down`, "bad");
  else if (moves.length > 0) showHealth(paused ? "moves paused" : "moving rows", "busy");
  else showHealth("healthy", "good");
}

function showTables(tables, chosen) {
  const buttons = Array.from(tables, ([name, table]) => {
    const button = element("button", "name", name, " ", element("span", "quiet", number(table.rows)));
    button.setAttribute("aria-pressed", name === chosen);
    button.addEventListener("click", () => (location.hash = name));
    return button;
  });
  fill(byId("tables"), buttons);
  byId("no-tables").hidden = tables.size > 0;
}

function heatOf({ heat }) {
  const rates = new Map();
  for (const [span, band, rate] of heat.samples) {
    const cell = `${span}/${band}`;
    rates.set(cell, (rates.get(cell) ?? 0) + rate);
  }
  return { bands: heat.bands, rates, hottest: Math.max(0, ...rates.values()) };
}

function showLegend({ shard_names: names, map, transit }, heat) {
  const entry = (background, text) => element("span", "", styled(element("span", "swatch"), { background }), text);
  let entries = Object.entries(names).map(([id, name]) => entry(shardColour(id), name));
  if (heat?.hottest > 0)
    entries = [0, 0.1, 0.5, 1].map((part) => entry(heatColour(part), `${number(part * heat.hottest)} a second`));
  else if (heat) entries = [element("span", "quiet", "The table has had no traffic in the last few seconds.")];
  if (map.layouts.some(({ hashed }) => hashed === SALTED))
    entries.push(element("span", "", element("span", "swatch salted"), "salted"));
  if (transit) entries.push(element("span", "", element("span", "swatch transit"), "in transit"));
  fill(byId("legend"), entries);
}

function showMap(name, table, described) {
  byId("map-card").hidden = !described;
  if (!described) return;
  const { map, target, transit, key, shard_names: shardNames } = described;
  byId("table-name").textContent = name;
  byId("scheme").textContent = [schemeText(table), counted(table.rows, "row"), size(table.bytes)].join(" · ");
  const heat = byHeat ? heatOf(described) : undefined;
  const title = `${counted(map.spans.length, "key range")} of (${key.join(", ")}), map version ${described.map_version}`;
  mapFigure.show({ map, transit, heat, shardNames, title });
  byId("target").hidden = !target;
  if (target) targetFigure.show({ map: target, shardNames, title: "When the move ends" });
  showLegend(described, heat);
  suggestQuery(name, key);
}

async function gather() {
  const [overview, hot] = await Promise.all([admin("Overview"), admin("Hot")]);
  const tables = new Map(Object.entries(overview.tables).filter(([, table]) => !table.internal));
  const wanted = location.hash.slice(1);
  const chosen = tables.has(wanted) ? wanted : tables.keys().next().value;
  const described =
    chosen &&
    (await admin("DescribeMap", { table: chosen }).catch((error) => {
      if (error.name !== "ResourceNotFoundException") throw error;
    }));
  return { overview, hot, tables, chosen, described };
}

function show() {
  const { overview, hot, tables, chosen, described } = latest;
  byId("sign-in").hidden = true;
  byId("dashboard").hidden = false;
  showHeader(overview, tables);
  showTables(tables, chosen);
  showMap(chosen, tables.get(chosen), described);
  showShards(overview.shards, tables.get(chosen));
  showMoves(overview);
  showHot(hot);
}

function askForKey(refusal) {
  byId("dashboard").hidden = byId("health").hidden = true;
  byId("summary").textContent = "";
  byId("sign-in").hidden = !canSign;
  if (!canSign) showTrouble("Browsers sign requests only over HTTPS or on localhost. Serve with --tls-cert, or use a tunnel.");
  else showTrouble(refusal.name === "MissingAuthenticationTokenException" ? "" : refusal.message);
}

async function refresh() {
  clearTimeout(poll.timer);
  const own = ++poll.number;
  const started = performance.now();
  const result = await gather().catch((error) => error);
  if (own !== poll.number) return;
  if (result instanceof Refusal && result.needsKey) return askForKey(result);

  const restMs = Math.min(Math.max(POLL_MS, REST_RATIO * (performance.now() - started)), REST_MS_MAX);
  poll.timer = setTimeout(() => document.hidden || refresh(), restMs);
  const failed = result instanceof Error;
  byId("dashboard").classList.toggle("stale", failed);
  if (failed) {
    showHealth("no answer", "bad");
    showTrouble(result instanceof Refusal ? result.message : "The router does not answer. Trying again.");
  } else {
    latest = result;
    showTrouble("");
    show();
  }
}

for (const button of [byId("by-shard"), byId("by-heat")]) {
  button.addEventListener("click", () => {
    byHeat = button.id === "by-heat";
    byId("by-heat").setAttribute("aria-pressed", byHeat);
    byId("by-shard").setAttribute("aria-pressed", !byHeat);
    show();
  });
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  useKey(byId("key-id").value.trim(), byId("secret").value.trim());
  byId("secret").value = "";
  refresh();
});

byId("first-table").textContent = `aws dynamodb create-table --endpoint-url ${location.origin} \\
  --table-name feed --billing-mode PAY_PER_REQUEST \\
  --attribute-definitions AttributeName=user,AttributeType=S \\
  --key-schema AttributeName=user,KeyType=HASH`;

addEventListener("hashchange", refresh);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
refresh();
