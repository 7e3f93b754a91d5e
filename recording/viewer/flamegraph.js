// SPDX-License-Identifier: GPL-2.0-or-later
// Zoom and search for a flame graph. Names reach the picture only through textContent.
"use strict";
const WIDTH = 1200, MARGIN = 10, CHARACTER_WIDTH = 7.3;
const byId = id => document.getElementById(id);
const frames = Array.from(document.querySelectorAll(".frame"), element => ({
  element,
  name: element.dataset.name,
  start: Number(element.dataset.start),
  size: Number(element.dataset.size),
  depth: Number(element.dataset.depth),
}));

function zoom(target) {
  const scale = (WIDTH - 2 * MARGIN) / target.size;
  for (const frame of frames) {
    const from = Math.max(frame.start, target.start);
    const to = Math.min(frame.start + frame.size, target.start + target.size);
    frame.element.classList.toggle("hidden", to <= from);
    frame.element.classList.toggle("outer", frame.depth < target.depth);
    if (to <= from) continue;
    const [, box, label] = frame.element.children;
    const x = MARGIN + (from - target.start) * scale, width = (to - from) * scale;
    const room = Math.floor((width - 6) / CHARACTER_WIDTH);
    box.setAttribute("x", x);
    box.setAttribute("width", width);
    label.setAttribute("x", x + 3);
    label.textContent = room < 3 ? "" : frame.name.length <= room ? frame.name : frame.name.slice(0, room - 2) + "..";
  }
  byId("reset").classList.toggle("hidden", target.depth === 0);
}

// Text that is not a regular expression, such as "operator(", is looked for as it is.
function matcher(text) {
  try {
    const pattern = new RegExp(text);
    return name => pattern.test(name);
  } catch {
    return name => name.includes(text);
  }
}

// Frames come parent first and left to right, so a match inside another is not counted twice.
function search(text) {
  const matches = matcher(text);
  let covered = 0, reached = 0;
  for (const frame of frames) {
    const found = text !== "" && frame.depth > 0 && matches(frame.name);
    frame.element.classList.toggle("match", found);
    if (found && frame.start >= reached) {
      covered += frame.size;
      reached = frame.start + frame.size;
    }
  }
  byId("matched").textContent = text && frames.length ? `Matched: ${(100 * covered / frames[0].size).toFixed(1)}%` : "";
}

const notice = byId("details").textContent;
for (const frame of frames) {
  frame.element.addEventListener("click", () => zoom(frame));
  frame.element.addEventListener("mouseenter", () => { byId("details").textContent = frame.element.firstChild.textContent; });
  frame.element.addEventListener("mouseleave", () => { byId("details").textContent = notice; });
}
byId("reset").addEventListener("click", () => zoom(frames[0]));
byId("search").addEventListener("input", event => search(event.target.value));
