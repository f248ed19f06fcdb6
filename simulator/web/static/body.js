// Builds the robot's body from flat panels, and poses and lights it.

const robot = document.querySelector("#robot");
const shell = robot.querySelector(".shell");
const HEAD = { width: 100, height: 92, depth: 88, radius: 15 };
const CORNER_PANELS = 7;
// The pitch at which the head faces someone at the desk.
const LEVEL_PITCH = { mcp: 45, factory: 10 };
// The angles are drawn smaller than they are, so that the face stays in view.
const TILT_SCALE = 0.5;
const TURN_SCALE = 0.75;

const units = (length) => `calc(${length} * var(--u))`;
const at = (x, y, z) => `translate3d(${units(x)}, ${units(y)}, ${units(z)})`;

function add(parent, className, transform, properties = {}) {
  const element = parent.appendChild(document.createElement("span"));
  element.className = className;
  element.style.transform = transform;
  for (const [name, value] of Object.entries(properties)) {
    element.style.setProperty(`--${name}`, value);
  }
  return element;
}

function addPanel(parent, kind, transform, width, height, light) {
  add(parent, `panel ${kind}`, transform, { width, height, light: `${light * 100}%` });
}

/** A strip from front to back, facing `angle` radians clockwise from straight up. */
function addWall(x, y, angle, width) {
  const transform = `${at(x, y, 0)} rotateZ(${angle}rad) rotateX(90deg) rotateZ(180deg)`;
  const light = 0.62 + 0.38 * Math.cos(angle);
  // The overlap hides the seams between neighbours.
  addPanel(shell, "wall", transform, width + 0.8, HEAD.depth, light);
}

function buildHead() {
  const { width, height, depth, radius } = HEAD;
  const step = Math.PI / 2 / CORNER_PANELS;
  [[1, -1], [1, 1], [-1, 1], [-1, -1]].forEach(([right, down], side) => {
    const facing = (side * Math.PI) / 2;
    const flat = (side % 2 ? height : width) - 2 * radius;
    addWall((Math.sin(facing) * width) / 2, (-Math.cos(facing) * height) / 2, facing, flat);
    for (let index = 0; index < CORNER_PANELS; index++) {
      const angle = facing + (index + 0.5) * step;
      const x = right * (width / 2 - radius) + radius * Math.sin(angle);
      const y = down * (height / 2 - radius) - radius * Math.cos(angle);
      addWall(x, y, angle, radius * step);
    }
  });
  addPanel(shell, "back", `${at(0, 0, -depth / 2)} rotateY(180deg)`, width, height, 0.5);
}

/** A solid made of level slices, from `top` down to `bottom`. */
function addStack(parent, kind, { x = 0, z = 0, top, bottom, width, depth }) {
  for (let y = bottom; y >= top; y--) {
    const light = y === top ? 0.95 : 0.7 - (0.45 * (y - top)) / (bottom - top);
    addPanel(parent, kind, `${at(x, y, z)} rotateX(90deg)`, width, depth, light);
  }
}

function buildBase() {
  const base = robot.querySelector(".base");
  addStack(base, "disc joint", { top: 47, bottom: 63, width: 52, depth: 52 });
  for (const x of [-22, 22]) {
    addStack(base, "foot", { x, z: 12, top: 64, bottom: 73, width: 36, depth: 76 });
  }
}

/** Two rows of six, along the top edges. */
function buildLeds() {
  return Array.from({ length: 12 }, (_, index) => {
    const [side, place] = index < 6 ? [-1, index] : [1, 11 - index];
    const position = at(side * 33, -HEAD.height / 2 - 0.6, 21 - place * 11.4);
    return add(shell, "led", `${position} rotateX(90deg)`);
  });
}

/** An LED looks far brighter than a pixel of the same value. */
function glow(colour) {
  const peak = Math.max(...colour);
  if (!peak) return "transparent";
  const hue = colour.map((level) => Math.round((level * 255) / peak));
  return `rgb(${hue.join(" ")} / ${(peak / 255) ** 0.3})`;
}

function blend(colours) {
  const mean = (channel) => colours.reduce((sum, each) => sum + each[channel], 0) / colours.length;
  return [0, 1, 2].map(mean);
}

buildHead();
buildBase();
const leds = buildLeds();

export function drawBody(state) {
  robot.dataset.state = state.state;
  const set = (selector, name, value) => robot.querySelector(selector).style.setProperty(name, value);
  set(".neck", "--move", `${Math.max(state.move_seconds, 0.12)}s`);
  // Negative yaw is the robot's own left, which is the viewer's right.
  set(".neck", "--turn", `${-state.yaw * TURN_SCALE}deg`);
  set(".head", "--tilt", `${(state.pitch - LEVEL_PITCH[state.firmware]) * TILT_SCALE}deg`);
  set(".halo", "--glow-left", glow(blend(state.leds.slice(0, 6))));
  set(".halo", "--glow-right", glow(blend(state.leds.slice(6))));
  state.leds.forEach((colour, index) => {
    leds[index].style.setProperty("--glow", glow(colour));
    const whitened = colour.map((level) => Math.max(level, 0.7 * Math.max(...colour)));
    leds[index].style.setProperty("--core", glow(whitened));
  });
}

export function showHearts() {
  const hearts = robot.querySelector(".hearts");
  hearts.replaceChildren();
  [-38, 26, -8].forEach((offset, index) => add(hearts, "", "", { offset, delay: `${index * 0.14}s` }));
}

/** Calls back with how long the pointer was held on the head. */
export function onPat(callback) {
  let pressedAt = null;
  shell.addEventListener("pointerdown", (event) => {
    pressedAt = event.timeStamp;
    event.target.setPointerCapture(event.pointerId);
  });
  shell.addEventListener("pointerup", (event) => {
    if (pressedAt !== null) callback(event.timeStamp - pressedAt);
    pressedAt = null;
  });
}
