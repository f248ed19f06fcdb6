// Draws the screen: a loaded avatar, the factory face, or the stock interface.

const screen = document.querySelector("#screen");
const drawnFace = screen.querySelector("#drawn-face");
const preview = screen.querySelector("#preview");
const canvas = screen.querySelector("#avatar").getContext("2d");
const image = canvas.createImageData(160, 120);
const FRAME_PIXELS = image.width * image.height;
const STOCK_STATUS = { idle: "Standby", listening: "Listening…", speaking: "Speaking…" };

let checksum = null;
let pixels = null;
let frame = null;

function paintAvatar() {
  if (!pixels || frame === null) {
    canvas.clearRect(0, 0, image.width, image.height);
    return;
  }
  for (let index = 0; index < FRAME_PIXELS; index++) {
    const rgb565 = pixels.getUint16((frame * FRAME_PIXELS + index) * 2, true);
    image.data[index * 4] = ((rgb565 >> 11) * 255) / 31;
    image.data[index * 4 + 1] = (((rgb565 >> 5) & 63) * 255) / 63;
    image.data[index * 4 + 2] = ((rgb565 & 31) * 255) / 31;
    image.data[index * 4 + 3] = 255;
  }
  canvas.putImageData(image, 0, 0);
}

async function loadAvatar(wanted) {
  checksum = wanted;
  pixels = null;
  if (!wanted) return;
  try {
    const response = await fetch("avatar", { signal: AbortSignal.timeout(30_000) });
    const data = await response.arrayBuffer();
    if (!response.ok || checksum !== wanted) return;
    pixels = new DataView(data);
    paintAvatar();
  } catch {
    checksum = null; // The next change of state tries again.
  }
}

function drawFace(emotion) {
  const paths = [...drawnFace.querySelectorAll("path")];
  const shown = paths.some((path) => path.dataset.for === emotion) ? emotion : "neutral";
  drawnFace.dataset.emotion = shown;
  for (const path of paths) path.classList.toggle("shown", path.dataset.for === shown);
}

export function drawScreen(state) {
  const factory = state.firmware === "factory";
  screen.dataset.view = factory ? "factory" : state.face === "off" ? "stock" : "avatar";
  screen.dataset.theme = state.theme;
  screen.style.setProperty("--brightness", Math.min(1, (state.brightness / 75) ** 0.5));
  screen.querySelector("#caption").textContent = state.caption;
  screen.querySelector("#screen-status").textContent = STOCK_STATUS[state.state] ?? "Connecting…";
  screen.querySelector("#battery").textContent = `${state.battery_level}%`;
  drawFace(factory ? state.face : state.emotion);

  if (state.has_preview && preview.hidden) preview.src = `preview?at=${Date.now()}`;
  preview.hidden = !state.has_preview;

  if (state.avatar_checksum !== checksum) loadAvatar(state.avatar_checksum);
  if (state.avatar_frame !== frame) {
    frame = state.avatar_frame;
    paintAvatar();
  }
}
