// The panels beside the map: shards, moves and hot keys.

import { byId, counted, element, fill, keyLabel, number, percent, shardColour, styled } from "./view.js";

const MANY_SHARDS = 12;

export const schemeText = ({ partitioning, hash, placement }) =>
  partitioning === "range" ? "key ranges" : `${hash} hash, ${placement}`;

function bar(fraction, colour = "") {
  const filled = styled(element("div", "fill"), { width: percent(fraction), background: colour });
  return element("div", "track", filled);
}

// Shows how `table` is spread, which may be absent.
export function showShards(shards, table) {
  const rowsOn = (shard) => new Map(Object.entries(table?.rows_by_shard ?? {})).get(shard.name) ?? 0;
  const mean = (table?.rows ?? 0) / shards.length;
  const fullest = Math.max(...shards.map(rowsOn));
  const rows = shards.flatMap((shard) => {
    const track = bar(rowsOn(shard) / (fullest || 1), shardColour(shard.id));
    if (mean > 0) track.append(styled(element("div", "mean"), { left: percent(mean / fullest) }));
    const name = element("span", "name", shard.name);
    name.title = shard.location ?? shard.name;
    const state = shard.up ? shard.state : "down";
    const pill = state !== "active" && element("span", `pill ${shard.up ? "busy" : "bad"}`, state);
    const amount = element("span", "amount", pill, ` ${number(rowsOn(shard))}`);
    return [name, track, amount, ...(shard.error ? [element("p", "bad", shard.error)] : [])];
  });
  fill(byId("shards"), rows);
  byId("shards").classList.toggle("many", shards.length > MANY_SHARDS);
  byId("balance").textContent =
    mean > 0 ? `rows; the fullest is ${percent(fullest / mean - 1)} over the mean` : "rows";
}

function moveEntry(move, paused) {
  const state = element("span", "pill busy", paused ? "paused" : move.reason);
  if (move.shard) return element("div", "entry", element("span", "name", `shard ${move.shard}`), state);
  const aim = move.reason === "repartition" ? `, on the way to ${schemeText(move)}` : "";
  const progress = element("p", "quiet", `${counted(move.rows_moved, "row")} moved${aim}`);
  return element("div", "entry", element("span", "name", move.table), state, progress);
}

export function showMoves({ moves, paused, throttle, trouble }) {
  const entries = moves.map((move) => moveEntry(move, paused));
  const notes = [
    moves.length === 0 && "Every row is where it should be.",
    paused && "Moves are paused.",
    throttle > 0 && `At most ${counted(throttle, "row")} may move in a second.`,
  ].filter(Boolean);
  if (notes.length > 0) entries.push(element("div", "entry", element("p", "quiet", notes.join(" "))));
  if (trouble) entries.push(element("div", "entry", element("p", "bad", trouble)));
  fill(byId("moves"), entries);
}

const placeOf = (found) => (found.index ? `${found.table}, index ${found.index}` : found.table);

function hotEntry(hot) {
  const key = hot.sort_key === undefined ? hot.key : `${hot.key}, ${hot.sort_key}`;
  const remedy = element("span", `pill ${hot.remedy === "none" ? "busy" : "good"}`, hot.remedy === "none" ? "no remedy" : hot.remedy);
  const figures = `${percent(hot.share)} of ${placeOf(hot)}, ${number(hot.per_second)} a second: `;
  return element("div", "entry", keyLabel(key), remedy, bar(hot.share), element("p", "quiet", figures + hot.why));
}

function saltEntry(salt) {
  const pill = element("span", "pill good", salt.manual ? "salted by hand" : "salted");
  return element("div", "entry", keyLabel(salt.key), pill, element("p", "quiet", `in ${placeOf(salt)}`));
}

export function showHot({ keys, salts }) {
  const isHot = (salt) => keys.some((hot) => hot.table === salt.table && hot.key === salt.key);
  const entries = [...keys.map(hotEntry), ...salts.filter((salt) => !isHot(salt)).map(saltEntry)];
  fill(byId("hot"), entries.length > 0 ? entries : [element("p", "quiet", "No key is hot.")]);
}
