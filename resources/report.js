// The report's heatmaps zoom and show their values, and its table sorts and filters. Names are only ever set as text.
"use strict";
const tip = document.getElementById("tip");
const BOTTOM = 22; // pixels for the ticks below a map

const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const countOf = ([start, stop, step]) => Math.ceil((stop - start) / step);

// The shortest text that gives the same value again.
function numberText(value, isDouble) {
  for (let digits = 1; digits < 10 && !isDouble && Number.isFinite(value); digits++) {
    const rounded = Number(value.toPrecision(digits));
    if (Math.fround(rounded) === value) return String(rounded);
  }
  return String(value);
}

// Whole numbers from `start` up to `stop`, a power of two apart, and no more than `most`.
function ticks(start, stop, most, period) {
  let step = stop - start > 2 * period ? period : 1;
  while ((stop - start) / step > Math.max(most, 1)) step *= 2;
  const found = [];
  for (let tick = Math.ceil(start / step) * step; tick < stop; tick += step) found.push(tick);
  return found;
}

// The three heatmaps of one comparison, on one camera.
class Maps {
  constructor(card) {
    Object.assign(this, JSON.parse(card.querySelector("script").textContent));
    this.card = card;
    const overviews = [...card.querySelectorAll("img.map")];
    this.titles = overviews.map((image) => image.alt);
    for (const tile of this.tiles) {
      tile.values = tile.values.map((text) => new (tile.isDouble ? Float64Array : Float32Array)(bytesOf(text).buffer));
      tile.marks = bytesOf(tile.marks);
      tile.images = tile.images.length ? tile.images.map((url) => Object.assign(new Image(), { src: url })) : overviews;
      for (const image of tile.images) image.addEventListener("load", () => this.draw());
    }
    this.canvases = overviews.map((image) => this.replace(image));
    this.listenToTools();
    this.showAll();
    new ResizeObserver(() => this.draw()).observe(card);
  }

  replace(image) {
    const canvas = document.createElement("canvas");
    image.after(canvas);
    image.hidden = true;
    canvas.onpointerdown = (event) => (this.drag = { from: this.cellAt(canvas, event), x: event.x, y: event.y });
    canvas.onpointermove = (event) => this.point(canvas, event);
    canvas.onpointerup = (event) => this.endDrag(canvas, event);
    canvas.onpointerleave = () => (tip.hidden = true);
    canvas.ondblclick = () => this.showAll();
    return canvas;
  }

  listenToTools() {
    this.card.closest("section").addEventListener("click", (event) => {
      const edges = event.target.closest("[data-zoom]")?.dataset.zoom;
      if (edges) {
        this.show(edges.split(",").map(Number));
        this.card.scrollIntoView({ block: "nearest" });
      }
    });
    this.card.querySelector("input")?.addEventListener("input", ({ target }) => {
      if (target.value === "") return this.showAll();
      const top = clamp(Math.floor(target.value), 0, target.max) * this.sliceHeight;
      this.show([top, top + this.sliceHeight, 0, this.width]);
      const name = this.position(top, 0).map((index, axis) => (this.axes.includes(axis) ? ":" : index));
      this.card.querySelector("output").textContent = `[${name.join(", ")}]`;
    });
  }

  showAll() {
    this.show([0, this.height, 0, this.width]);
  }

  show(view) {
    this.view = view;
    this.card.querySelector("output")?.replaceChildren();
    this.draw();
  }

  // The coordinates of a cell. All axes but that of the columns are stacked in the rows.
  position(row, column) {
    if (!this.axes) return this.shape.map((size) => (size > 1 ? row * this.width + column : 0));
    const found = this.shape.map(() => column);
    for (let axis = this.shape.length - 1; axis >= 0; axis--) {
      if (axis === this.axes[1]) continue;
      found[axis] = row % this.shape[axis];
      row = Math.floor(row / this.shape[axis]);
    }
    return found;
  }

  rowName(row) {
    const position = this.position(row, 0);
    return position.filter((_index, axis) => this.shape[axis] > 1 && axis !== this.axes?.[1]).join(", ");
  }

  // Where the picture lies in a canvas, and the pixels of a cell.
  frame(canvas) {
    const [top, bottom, left, right] = this.view;
    const margin = 12 + 7 * this.rowName(this.height - 1).length;
    const width = canvas.clientWidth - margin, height = canvas.clientHeight - BOTTOM;
    return { margin, width, height, across: width / (right - left), down: height / (bottom - top) };
  }

  cellAt(canvas, event) {
    const [top, bottom, left, right] = this.view;
    const { margin, across, down } = this.frame(canvas), box = canvas.getBoundingClientRect();
    const row = top + (event.y - box.top) / down, column = left + (event.x - box.left - margin) / across;
    return [clamp(Math.floor(row), top, bottom - 1), clamp(Math.floor(column), left, right - 1)];
  }

  // A tile whose cells are smaller than a pixel is left out, since a failing one could be lost.
  tilesOn(canvas) {
    const { across, down } = this.frame(canvas);
    return this.tiles.filter((tile, number) => !number || Math.min(tile.rows[2] * down, tile.columns[2] * across) >= 1);
  }

  draw() {
    if (this.view) this.canvases.forEach((canvas, layer) => this.drawLayer(canvas, layer));
  }

  drawLayer(canvas, layer) {
    const [top, bottom, left, right] = this.view;
    const { margin, width, height, across, down } = this.frame(canvas);
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { font: "12px system-ui", fillStyle: "#667085", textAlign: "right", textBaseline: "middle" });
    for (const row of ticks(top, bottom, height / 24, this.sliceHeight)) {
      const y = (row + 0.5 - top) * down;
      pen.fillText(this.rowName(row), margin - 7, clamp(y, 6, height));
      pen.fillRect(margin - 4, y, 4, 1);
    }
    pen.textAlign = "center";
    for (const column of ticks(left, right, width / (24 + 8 * String(right).length), Infinity)) {
      const x = margin + (column + 0.5 - left) * across;
      pen.fillText(column, x, height + 13);
      pen.fillRect(x, height, 1, 4);
    }
    pen.translate(margin, 0);
    pen.rect(0, 0, width, height);
    pen.clip();
    pen.imageSmoothingEnabled = false;
    for (const tile of this.tilesOn(canvas)) this.drawTile(pen, tile, tile.images[layer], across, down);
    if (this.drag?.to) {
      const [y0, y1, x0, x1] = this.dragged();
      pen.strokeRect((x0 - left) * across, (y0 - top) * down, (x1 - x0) * across, (y1 - y0) * down);
    }
  }

  // Only the pixels in view are drawn. A last pixel may cover few cells, and is made wide enough to be seen.
  drawTile(pen, tile, image, across, down) {
    const spans = ([start, stop, step], first, last, pixels) => {
      const whole = Math.floor((stop - start) / step), found = [];
      const from = Math.max(Math.floor((first - start) / step), 0), to = Math.min(Math.ceil((last - start) / step), whole);
      if (from < to) found.push([from, to - from, (start + from * step - first) * pixels, (to - from) * step * pixels]);
      const rest = (stop - start - whole * step) * pixels, end = (stop - first) * pixels;
      if (rest) found.push([whole, 1, end - Math.max(rest, 2), Math.max(rest, 2)]);
      return found;
    };
    const [top, bottom, left, right] = this.view;
    if (!image.complete) return;
    for (const [row, rows, y, height] of spans(tile.rows, top, bottom, down)) {
      for (const [column, columns, x, width] of spans(tile.columns, left, right, across)) {
        pen.clearRect(x, y, width, height);
        pen.drawImage(image, column, row, columns, rows, x, y, width, height);
      }
    }
  }

  dragged() {
    const { from, to } = this.drag;
    return [0, 1].flatMap((axis) => [Math.min(from[axis], to[axis]), Math.max(from[axis], to[axis]) + 1]);
  }

  endDrag(canvas, event) {
    if (!this.drag) return;
    this.drag.to = this.cellAt(canvas, event);
    const view = Math.hypot(event.x - this.drag.x, event.y - this.drag.y) > 6 ? this.dragged() : this.view;
    this.drag = null;
    this.show(view);
  }

  point(canvas, event) {
    const cell = this.cellAt(canvas, event);
    if (this.drag) {
      this.drag = event.buttons ? { ...this.drag, to: cell } : null;
      this.draw();
    }
    tip.textContent = this.describe(this.tilesOn(canvas), cell);
    tip.hidden = !tip.textContent;
    tip.style.left = `${Math.min(event.x + 14, innerWidth - tip.offsetWidth - 20)}px`;
    tip.style.top = `${Math.min(event.y + 14, innerHeight - tip.offsetHeight - 4)}px`;
  }

  describe(tiles, cell) {
    const axesOf = (tile) => [tile.rows, tile.columns];
    const tile = tiles.findLast((each) => axesOf(each).every(([start, stop], axis) => start <= cell[axis] && cell[axis] < stop));
    const pixel = axesOf(tile).map(([start, , step], axis) => Math.floor((cell[axis] - start) / step));
    const first = axesOf(tile).map(([start, , step], axis) => start + pixel[axis] * step);
    const last = axesOf(tile).map(([, stop, step], axis) => Math.min(first[axis] + step, stop) - 1);
    const at = pixel[0] * countOf(tile.columns) + pixel[1], flags = tile.marks[at];
    if (!flags) return ""; // past the end of the tensor
    const [from, to] = [first, last].map((corner) => `[${this.position(...corner).join(", ")}]`);
    const values = [1, 2, 0].map((layer) => `${this.titles[layer]}: ${numberText(tile.values[layer][at], tile.isDouble)}`);
    const place = from === to ? [from] : [`${from} … ${to}`, this.card.dataset.extremes];
    return [...place, ...values, this.marks[flags]].filter(Boolean).join("\n");
  }
}

// A click on a heading sorts up, then down, then back to the first order.
function driveTable(table) {
  const rows = [...table.tBodies[0].rows], headings = [...table.tHead.rows[0].cells];
  const [filter, failing] = ["filter", "failing"].map((id) => document.getElementById(id));
  const byText = new Intl.Collator(undefined, { numeric: true }).compare;
  filter.oninput = failing.onchange = () => {
    for (const row of rows) {
      const matches = row.cells[0].textContent.toLowerCase().includes(filter.value.toLowerCase());
      row.hidden = !matches || (failing.checked && !row.classList.contains("failing"));
    }
  };
  headings.forEach((heading, column) => {
    heading.onclick = () => {
      const order = { null: "ascending", ascending: "descending" }[heading.getAttribute("aria-sort")];
      headings.forEach((each) => each.removeAttribute("aria-sort"));
      if (order) heading.setAttribute("aria-sort", order);
      const compare = (a, b) =>
        column === 3 ? a.dataset.error - b.dataset.error : byText(a.cells[column].textContent, b.cells[column].textContent);
      const sign = { ascending: 1, descending: -1 }[order] ?? 0;
      table.tBodies[0].append(...[...rows].sort((a, b) => sign * compare(a, b)));
    };
  });
  for (const point of document.querySelectorAll("circle")) {
    point.onclick = () => document.getElementById(`row${point.dataset.row}`).focus();
  }
  const divergence = table.querySelector(".divergence");
  if (divergence) table.parentElement.scrollTop = divergence.offsetTop - 120;
}

for (const card of document.querySelectorAll(".maps")) new Maps(card);
for (const table of document.querySelectorAll("#rows")) driveTable(table);
