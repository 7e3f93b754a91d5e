// SPDX-License-Identifier: GPL-2.0-or-later
// Draws the summaries that stap-convert puts in the page. Names reach it only as text, never as markup.
"use strict";
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const GUTTER = 170, AXIS = 20, ROW = 18;
const HISTOGRAMS_SHOWN = 8, PATH_ROWS = 8, TRACKS_SHOWN = 6, KINDS_SHOWN = 50;
const STATES = [["Running", "#2e9e5b"], ["Waiting for a CPU", "#f0a530"], ["Asleep until a timer or device", "#7b61c9"]];
const whole = [0, data.columnWidth * data.events.length];

const sum = numbers => numbers.reduce((a, b) => a + b, 0);
const largest = numbers => numbers.reduce((a, b) => Math.max(a, b), 0);
const count = number => number.toLocaleString("en-US");
const bucketStart = bucket => bucket ? 2 ** (bucket - 1) : 0;
const bucketRange = bucket => `${duration(bucketStart(bucket))} to ${duration(2 ** bucket)}`;
const threadName = thread => `${thread.name} (${thread.tid})`;

function duration(ns, digits = 3) {
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => ns >= size) || [1, "ns"];
  return `${Number((ns / size).toPrecision(digits))} ${unit}`;
}

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), {textContent: text, className}));
}

function fillTable(table, heading, rows) {
  table.replaceChildren();
  [heading, ...rows].forEach((cells, number) => {
    const row = add(table, "tr");
    cells.forEach(cell => add(row, number ? "td" : "th", cell));
  });
}

// Returns whether the section has anything to show.
function offer(section, select, labels, draw) {
  byId(section).querySelector(labels.length ? ".empty" : ".body")?.remove();
  if (!labels.length) return false;
  labels.forEach(label => add(byId(select), "option", label));
  byId(select).addEventListener("change", draw);
  window.addEventListener("resize", draw);
  return true;
}

// A canvas with names on the left and time along the bottom. Boxes that have a tip show it under the pointer.
class Chart {
  constructor(id, height, [from, to] = whole) {
    const canvas = byId(id), ratio = window.devicePixelRatio;
    canvas.style.height = `${height + AXIS}px`;
    Object.assign(this, {from, to, height, width: canvas.clientWidth, tips: [], pen: canvas.getContext("2d")});
    Object.assign(canvas, {width: this.width * ratio, height: (height + AXIS) * ratio});
    this.pen.scale(ratio, ratio);
    this.pen.font = "11px system-ui, sans-serif";
    this.pen.textBaseline = "middle";
    this.drawAxis();
    canvas.onmousemove = event => this.showTip(event);
    canvas.onmouseleave = () => { byId("tip").hidden = true; };
  }

  x(time) { return GUTTER + (time - this.from) / (this.to - this.from) * (this.width - GUTTER); }
  time(x) { return this.from + Math.max(x - GUTTER, 0) / (this.width - GUTTER) * (this.to - this.from); }

  drawAxis() {
    const rough = (this.to - this.from) / 8, power = 10 ** Math.floor(Math.log10(rough));
    const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough);
    for (let tick = Math.ceil(this.from / step); tick * step < this.to; tick++) {
      const x = Math.round(this.x(tick * step));
      this.pen.fillStyle = "#e6e8ee";
      this.pen.fillRect(x, 0, 1, this.height + AXIS - 4);
      this.text(duration(tick * step, 12), x + 3, this.height + 11, this.width - x - 3, "#586174");
    }
  }

  text(text, x, y, room, colour = "#1d2330") {
    let shown = text.slice(0, 200);
    while (shown.length > 1 && this.pen.measureText(shown).width > room) shown = shown.slice(0, -2) + "…";
    this.pen.fillStyle = colour;
    if (shown.length > 2 || shown === text) this.pen.fillText(shown, x, y);
  }

  name(text, y) { this.text(text, 0, y, GUTTER - 8); }

  box(start, end, y, height, colour, tip, label) {
    const x = Math.max(Math.round(this.x(start)), GUTTER);
    const width = Math.max(Math.min(Math.round(this.x(end)), this.width) - x, 1);
    this.pen.fillStyle = colour;
    this.pen.fillRect(x, y, width - (label && width > 3 ? 1 : 0), height);
    if (label && width > 24) this.text(label, x + 3, y + height / 2 + 1, width - 6);
    this.tips.push({x, y, width, height, tip});
  }

  column(column, ...rest) { this.box(column * data.columnWidth, (column + 1) * data.columnWidth, ...rest); }

  showTip({offsetX: x, offsetY: y, clientX, clientY}) {
    const box = this.tips.find(box => x >= box.x && x <= box.x + box.width && y >= box.y && y <= box.y + box.height);
    Object.assign(byId("tip"), {hidden: !box, textContent: box ? box.tip : ""});
    byId("tip").style.left = `${Math.min(clientX + 12, window.innerWidth - byId("tip").offsetWidth - 20)}px`;
    byId("tip").style.top = `${clientY + 14}px`;
  }
}

function showSummary() {
  const lost = sum(data.losses);
  document.querySelector("h1").textContent = document.title;
  byId("summary").textContent = [
    `${count(sum(data.events))} events in ${duration(data.duration)}`, data.script.split("/").pop(),
    data.host !== "(none)" && data.host,
    `Linux ${data.release}, ${data.arch}, ${data.cpus} CPU(s)`, new Date(data.started).toUTCString(),
  ].filter(Boolean).join(" · ");
  byId("problems").textContent = [
    lost && `${count(lost)} events were lost, where the chart of events is red.`,
    data.skipped && `${count(data.skipped)} probe hits were skipped.`,
    !data.whole && "The recording was cut short or damaged.",
  ].filter(Boolean).join(" ");
}

function drawPath() {
  const path = data.paths[byId("path-thread").selectedIndex], parts = path.parts.slice(0, PATH_ROWS);
  const share = part => 100 * sum(part.times) / path.total, rest = path.parts.slice(PATH_ROWS);
  const chart = new Chart("path-chart", parts.length * ROW);
  byId("verdict").textContent = `The critical path of ${threadName(path)} is ` +
    (parts.length ? `${share(parts[0]).toFixed(0)}% in ${threadName(parts[0])}.` : "empty.");
  parts.forEach((part, row) => {
    chart.name(threadName(part), (row + 0.5) * ROW);
    for (const [column, ...times] of part.cells) {
      let y = (row + 1) * ROW - 1;
      times.forEach((time, state) => {
        const height = time / data.columnWidth * (ROW - 2);
        if (time) chart.column(column, y -= height, Math.max(height, 1), STATES[state][1], `${STATES[state][0]}: ${duration(time)}`);
      });
    }
  });
  const others = {times: STATES.map((_, state) => sum(rest.map(part => part.times[state])))};
  const cells = (name, part) => [name, `${share(part).toFixed(1)}%`, ...part.times.map(time => duration(time))];
  fillTable(byId("path-table"), ["Thread", "Share", ...STATES.map(([name]) => name)],
    [...parts.map(part => cells(threadName(part), part)), ...rest.length ? [cells(`${rest.length} more`, others)] : []]);
}

function showPaths() {
  if (!offer("path", "path-thread", data.paths.map(threadName), drawPath)) return;
  for (const [name, colour] of STATES) {
    add(byId("legend"), "b").style.background = colour;
    byId("legend").append(name);
  }
  drawPath();
}

function bucketsOf(series) {
  const buckets = [];
  for (const [, bucket, hits] of series.cells) buckets[bucket] = (buckets[bucket] || 0) + hits;
  return {buckets: Array.from(buckets, hits => hits || 0), first: buckets.findIndex(Boolean)};
}

function addHistogram(series, number) {
  const {buckets, first} = bucketsOf(series), figure = add(byId("histograms"), "figure");
  figure.classList.toggle("chosen", number === byId("series").selectedIndex);
  figure.onclick = () => { byId("series").selectedIndex = number; drawLatencies(); };
  add(figure, "figcaption", series.name);
  add(figure, "small", `${count(series.count)} × mean ${duration(series.sum / series.count)}, max ${duration(series.max)}`);
  const bars = add(figure, "div", "", "bars"), ends = add(figure, "small", "", "ends");
  buckets.slice(first).forEach((hits, offset) => {
    const bar = add(bars, "div");
    bar.style.height = `${hits ? Math.max(100 * hits / largest(buckets), 3) : 0}%`;
    bar.title = `${bucketRange(first + offset)}: ${count(hits)}`;
  });
  add(ends, "span", duration(bucketStart(first)));
  add(ends, "span", duration(bucketStart(buckets.length)));
}

function drawLatencies() {
  const chosen = byId("series").selectedIndex, series = data.latencies[chosen];
  byId("histograms").replaceChildren();
  data.latencies.forEach((each, number) => {
    if (number < HISTOGRAMS_SHOWN - (chosen >= HISTOGRAMS_SHOWN ? 1 : 0) || number === chosen) addHistogram(each, number);
  });
  const {buckets, first} = bucketsOf(series), rows = buckets.length - first, most = largest(series.cells.map(cell => cell[2]));
  const height = Math.max(Math.min(Math.floor(130 / rows), 24), 6), top = bucket => (buckets.length - 1 - bucket) * height;
  const chart = new Chart("heat-map", rows * height + 4);
  for (let bucket = first; bucket < buckets.length; bucket += Math.ceil(14 / height))
    chart.name(bucketRange(bucket), Math.max(top(bucket) + height / 2, 6));
  for (const [column, bucket, hits] of series.cells) {
    const heat = Math.log(1 + hits) / Math.log(1 + most);
    chart.column(column, top(bucket), height, `hsl(${45 - 45 * heat} 90% ${72 - 34 * heat}%)`,
      `${count(hits)} of ${bucketRange(bucket)}, at ${duration(column * data.columnWidth)}`);
  }
}

function showLatencies() {
  data.latencies.sort((a, b) => b.sum - a.sum);
  if (offer("latency", "series", data.latencies.map(series => series.name), drawLatencies)) drawLatencies();
}

function tracksOfCalls() {
  const tracks = new Map();
  for (const [tid, name, sampled, depth, start, length, label] of data.timeline.calls) {
    const title = threadName({name, tid}) + (sampled ? ", sampled" : "");
    if (!tracks.has(title)) tracks.set(title, {title, calls: [], rows: 0});
    tracks.get(title).calls.push({depth, start, length, label});
    tracks.get(title).rows = Math.max(tracks.get(title).rows, depth + 1);
  }
  return [...tracks.values()].sort((a, b) => b.calls.length - a.calls.length);
}

const tracks = tracksOfCalls();
let callsView = whole;

function colourOf(label) {
  const hash = Array.from(label).reduce((hash, letter) => (hash * 31 + letter.codePointAt(0)) % 9973, 0);
  return `hsl(${hash * 47 % 360} 60% 76%)`;
}

function drawCalls() {
  const chosen = byId("calls-thread").selectedIndex, shown = chosen ? [tracks[chosen - 1]] : tracks.slice(0, TRACKS_SHOWN);
  const chart = new Chart("calls-chart", sum(shown.map(track => track.rows * ROW + 6)), callsView);
  let y = 0, pressed = null;
  for (const track of shown) {
    chart.name(track.title, y + ROW / 2);
    for (const {depth, start, length, label} of track.calls)
      if (start <= chart.to && start + length >= chart.from)
        chart.box(start, start + length, y + depth * ROW, ROW - 1, colourOf(label), `${label}: ${duration(length)}`, label);
    y += track.rows * ROW + 6;
  }
  byId("calls-note").textContent = `Drag to zoom; ${duration(chart.to - chart.from)} in view.` +
    (data.timeline.seen > data.timeline.calls.length ?
      ` These are the longest ${count(data.timeline.calls.length)} of ${count(data.timeline.seen)} calls.` : "");
  byId("calls-chart").onmousedown = event => { pressed = event.offsetX; };
  byId("calls-chart").onmouseup = event => {
    if (pressed === null || Math.abs(event.offsetX - pressed) < 4) return;
    const [from, to] = [pressed, event.offsetX].map(x => chart.time(x)).sort((a, b) => a - b);
    callsView = [from, Math.max(to, from + 100)];
    drawCalls();
  };
}

function showCalls() {
  const labels = tracks.length ? [`The busiest ${Math.min(TRACKS_SHOWN, tracks.length)}`, ...tracks.map(track => track.title)] : [];
  if (!offer("calls", "calls-thread", labels, drawCalls)) return;
  byId("calls-reset").onclick = () => { callsView = whole; drawCalls(); };
  drawCalls();
}

function drawRate() {
  const height = 50, chart = new Chart("rate", height);
  const most = largest(data.events.map((events, column) => events + data.losses[column]));
  chart.name(`Up to ${count(most)} in ${duration(data.columnWidth)}`, 8);
  data.events.forEach((events, column) => {
    const lost = data.losses[column], kept = events / most * height, gone = Math.max(lost / most * height, 3);
    if (events) chart.column(column, height - kept, kept, "#2f6fdb", `${count(events)} events`);
    if (lost) chart.column(column, Math.max(height - kept - gone, 0), gone, "#d93025", `${count(lost)} lost`);
  });
}

function showEvents() {
  const kinds = data.kinds.sort((a, b) => b[0] - a[0]), rest = kinds.slice(KINDS_SHOWN);
  const rows = [...kinds.slice(0, KINDS_SHOWN), ...rest.length ? [[sum(rest.map(kind => kind[0])), `${rest.length} more`]] : []];
  fillTable(byId("kinds"), ["Event", "Count"], rows.map(([hits, name]) => [name, count(hits)]));
  window.addEventListener("resize", drawRate);
  drawRate();
}

showSummary();
showPaths();
showLatencies();
showCalls();
showEvents();
