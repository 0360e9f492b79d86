// Draws a table's map: key ranges run across, each as wide as the next, and hashes run down.

import { element, fill, keyLabel, number, percent, shardColour, styled } from "./view.js";

export const SALTED = "whole key";
const POSITIONS = 2 ** 32;
const LABEL_WIDTH = 110;
const HEAT_STOPS = [[232, 236, 242], [253, 208, 110], [238, 110, 48], [150, 18, 40]];

export function heatColour(fraction) {
  const place = Math.sqrt(fraction) * (HEAT_STOPS.length - 1);
  const low = Math.min(Math.floor(place), HEAT_STOPS.length - 2);
  const [from, to] = [HEAT_STOPS[low], HEAT_STOPS[low + 1]];
  return `rgb(${from.map((part, i) => Math.round(part + (to[i] - part) * (place - low)))})`;
}

// The spans, cut again at the edges of the rows that are in transit.
function columnsOf(map, transit) {
  const order = (boundary) => atob(boundary.order);
  const columns = map.spans.map(({ start, layout }, span) => ({ start, span, ...map.layouts[layout] }));
  for (const edge of transit ? [transit.start, transit.end] : []) {
    const at = columns.findLastIndex((column) => order(column.start) <= order(edge));
    if (order(columns[at].start) < order(edge) && order(edge) < "\xff")
      columns.splice(at + 1, 0, { ...columns[at], start: edge });
  }
  for (const column of transit ? columns : [])
    column.inTransit = order(transit.start) <= order(column.start) && order(column.start) < order(transit.end);
  return columns;
}

export class MapFigure {
  constructor(figure, axisLabel) {
    this.caption = element("figcaption");
    this.canvas = element("canvas");
    this.canvas.setAttribute("role", "img");
    this.ticks = element("div", "ticks");
    figure.append(this.caption, element("div", "axis", axisLabel), this.canvas, this.ticks);
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    this.canvas.addEventListener("pointermove", (event) => this.point([event.offsetX, event.offsetY]));
    this.canvas.addEventListener("pointerleave", () => this.point(null));
  }

  // `heat`, if given, has `bands`, `hottest`, and `rates` by "span/band".
  show({ map, transit, heat, shardNames, title }) {
    Object.assign(this, { columns: columnsOf(map, transit), heat, shardNames, title });
    this.canvas.setAttribute("aria-label", title);
    this.draw();
    this.point(this.pointer);
  }

  shardName(id) {
    return this.shardNames[id] ?? "(removed)";
  }

  bandsOf(column) {
    return column.hashed === "nothing" ? 1 : this.heat.bands;
  }

  rateAt(column, band) {
    return this.heat.rates.get(`${column.span}/${band}`) ?? 0;
  }

  point(pointer) {
    this.pointer = pointer;
    this.caption.textContent = pointer && this.columns ? this.describe(...pointer) : this.title;
  }

  describe(x, y) {
    const fraction = (value, whole) => Math.min(Math.max(value / whole, 0), 0.999999);
    const column = this.columns[Math.floor(fraction(x, this.canvas.clientWidth) * this.columns.length)];
    const depth = fraction(y, this.canvas.clientHeight);
    const at = column.slices.findLastIndex(([first]) => first <= depth * POSITIONS);
    const [first, shard] = column.slices[at];
    const share = ((column.slices[at + 1]?.[0] ?? POSITIONS) - first) / POSITIONS;
    const rate = this.heat && this.rateAt(column, Math.floor(depth * this.bandsOf(column)));
    return [
      `shard ${this.shardName(shard)}`,
      column.hashed !== "nothing" && `${percent(share)} of the hashes of the ${column.hashed}`,
      this.heat && `${number(rate)} uses a second here`,
      column.inTransit && "in transit",
      column.start.order && column.start.onwards,
    ].filter(Boolean).join(" · ");
  }

  draw() {
    const { canvas, columns } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (!columns || width === 0) return;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const step = width / columns.length;
    columns.forEach((column, index) => {
      const left = Math.round(index * step);
      const box = { left, width: Math.round((index + 1) * step) - left - (step > 6 ? 1 : 0), height };
      if (this.heat) this.drawHeat(pen, column, box);
      this.drawSlices(pen, column, box);
      if (column.hashed === SALTED) drawDots(pen, box);
      if (column.inTransit) drawHatching(pen, box);
    });
    this.drawTicks(step);
  }

  drawHeat(pen, column, box) {
    const bands = this.bandsOf(column);
    for (let band = 0; band < bands; band++) {
      const top = Math.round((band * box.height) / bands);
      pen.fillStyle = heatColour(this.rateAt(column, band) / (this.heat.hottest || 1));
      pen.fillRect(box.left, top, box.width, box.height - top);
    }
  }

  drawSlices(pen, column, box) {
    const yOf = (position) => Math.round((position / POSITIONS) * box.height);
    pen.font = "600 12px system-ui, sans-serif";
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    column.slices.forEach(([first, shard], index) => {
      const top = yOf(first);
      const height = yOf(column.slices[index + 1]?.[0] ?? POSITIONS) - top;
      pen.fillStyle = this.heat ? "#0003" : shardColour(shard);
      if (!this.heat) pen.fillRect(box.left, top, box.width, height);
      else if (top > 0 && height > 6) pen.fillRect(box.left, top, box.width, 1);
      const name = this.shardName(shard);
      if (height < 15 || pen.measureText(name).width + 6 > box.width) return;
      pen.fillStyle = "#000c";
      pen.fillText(name, box.left + box.width / 2, top + height / 2 + 1);
    });
  }

  drawTicks(step) {
    const every = Math.ceil(LABEL_WIDTH / step);
    const ticks = this.columns.flatMap((column, index) => {
      const room = Math.min(every, this.columns.length - index) * step;
      if (index % every !== 0 || room < LABEL_WIDTH / 2) return [];
      const text = index > 0 ? column.start.onwards.replace(/^from (the )?/, "") : "first key";
      return [styled(keyLabel(text), { left: `${Math.round(index * step)}px`, width: `${Math.floor(room)}px` })];
    });
    fill(this.ticks, ticks);
  }
}

function drawDots(pen, box) {
  pen.fillStyle = "#fff8";
  for (let x = 3; x + 2 <= box.width; x += 8)
    for (let y = 3; y < box.height; y += 8) pen.fillRect(box.left + x, y, 2, 2);
}

function drawHatching(pen, box) {
  pen.save();
  pen.beginPath();
  pen.rect(box.left, 0, box.width, box.height);
  pen.clip();
  pen.beginPath();
  for (let x = box.left; x < box.left + box.width + box.height; x += 10) {
    pen.moveTo(x, 0);
    pen.lineTo(x - box.height, box.height);
  }
  pen.strokeStyle = "#fff9";
  pen.lineWidth = 2;
  pen.stroke();
  pen.restore();
}
