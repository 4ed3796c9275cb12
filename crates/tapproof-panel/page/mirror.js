// The target's picture, what is drawn over it, and the way from its pixels to the target's coordinates.

import { get, typed } from "./dom.js";

/** @import { Gesture, Point, Rect, Size } from "./messages" */

export const canvas = typed("mirror", HTMLCanvasElement);
const overlay = typed("gestures", SVGSVGElement);

/** @type {Size} */
let viewport = { width: canvas.width, height: canvas.height };
/** @type {ImageBitmap | undefined} */
let frame;

/** The target's size. A frame can show a rotation before the next tree does. */
export function size() {
  const turned = canvas.width > canvas.height !== viewport.width > viewport.height;
  return turned ? { width: viewport.height, height: viewport.width } : viewport;
}

/** @param {Size} latest */
export function setViewport(latest) {
  viewport = latest;
}

/** @param {Blob} image */
export async function drawFrame(image) {
  const next = await createImageBitmap(image);
  frame?.close();
  frame = next;
  get("glass").style.setProperty("--ratio", String(frame.width / frame.height));
  paint();
}

export function clear() {
  frame?.close();
  frame = undefined;
  paint();
}

/** The canvas has as many pixels as it covers, because the browser's own scaling drops thin strokes. */
function paint() {
  const context = canvas.getContext("2d");
  if (!frame || !context) return context?.clearRect(0, 0, canvas.width, canvas.height);
  const width = Math.min(Math.round(canvas.clientWidth * devicePixelRatio) || frame.width, frame.width);
  const height = Math.round((width * frame.height) / frame.width);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  context.imageSmoothingQuality = "medium";
  context.drawImage(frame, 0, 0, width, height);
}

new ResizeObserver(paint).observe(canvas);

/**
 * @param {MouseEvent} event
 * @returns {Point}
 */
export function pointOf(event) {
  const box = canvas.getBoundingClientRect();
  const { width, height } = size();
  return inside({ x: ((event.clientX - box.x) / box.width) * width, y: ((event.clientY - box.y) / box.height) * height });
}

/** @param {Point} point */
export function inside({ x, y }) {
  const { width, height } = size();
  return { x: Math.min(Math.max(x, 0), width - 1), y: Math.min(Math.max(y, 0), height - 1) };
}

/** @param {Rect | undefined} bounds */
export function outline(bounds) {
  get("outline").hidden = !bounds;
  if (!bounds) return;
  const { width, height } = size();
  Object.assign(get("outline").style, {
    left: `${(bounds.x / width) * 100}%`,
    top: `${(bounds.y / height) * 100}%`,
    width: `${(bounds.width / width) * 100}%`,
    height: `${(bounds.height / height) * 100}%`,
  });
}

/** @param {Gesture} gesture */
export function drawGesture(gesture) {
  if (gesture.kind === "key") return;
  const { width, height } = size();
  overlay.setAttribute("viewBox", `0 0 ${width} ${height}`);
  const radius = Math.min(width, height) * 0.05;
  const group = shape("g", {});
  const end = gesture.kind === "swipe" ? gesture.to : gesture.at;
  if (gesture.kind === "swipe") group.append(shape("line", { x1: gesture.from.x, y1: gesture.from.y, x2: end.x, y2: end.y }));
  group.append(shape("circle", { cx: end.x, cy: end.y, r: radius }));
  if (gesture.kind === "doubleTap" || gesture.kind === "longPress") {
    group.append(shape("circle", { cx: end.x, cy: end.y, r: radius * 1.6 }));
  }
  overlay.append(group);
  setTimeout(() => group.remove(), 1400);
}

/**
 * @param {string} tag
 * @param {Record<string, number>} attributes
 */
function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}
