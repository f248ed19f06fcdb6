// Connects the controls and the drawing to the robot.

import { drawBody, onPat, showHearts } from "./body.js";
import { borrowMicrophone, borrowWebcam } from "./devices.js";
import { act, connect, stream } from "./link.js";
import { drawScreen } from "./screen.js";
import { Speaker } from "./speaker.js";

const $ = (selector) => document.querySelector(selector);
const MAX_LOG_LINES = 50;
// The real sensor's debouncing adds this much to a touch of at least the same length.
const DEBOUNCE_MS = 200;
const LONGEST_PAT_MS = 60_000;
const SHAKE_SECONDS = 15;
// The microphone is given back when a conversation has been over for this long.
const MICROPHONE_IDLE_MS = 6000;
const STATUS = {
  off: "Restarting",
  activating: "Checking in",
  connecting: "Connecting",
  idle: "Ready",
  listening: "Listening",
  speaking: "Speaking",
  searching: "Looking for a server",
  lost: "Simulator stopped",
};

const speaker = new Speaker((audible) => ($("#sound").ariaPressed = audible));
let microphoneTimer;

/** Runs something that a person asked for, and shows why if it fails. */
async function attempt(work) {
  $("#notice").textContent = "";
  try {
    await work();
    return true;
  } catch (error) {
    $("#notice").textContent = error.message;
    return false;
  }
}

/** Makes a button borrow a device and give it back; returns the giving back. */
function lendingButton(button, name, borrow, onLent = () => {}) {
  let giveBack = null;
  let asking = false;
  const stop = () => {
    giveBack?.();
    giveBack = null;
    button.ariaPressed = false;
  };
  const start = async () => {
    giveBack = await borrow().catch((error) => {
      throw new Error(`The browser did not lend its ${name}: ${error.message}`);
    });
    button.ariaPressed = true;
  };
  button.addEventListener("click", async () => {
    if (giveBack) return stop();
    if (asking) return;
    asking = true;
    const lent = await attempt(start);
    asking = false;
    if (lent && !(await attempt(onLent))) stop();
  });
  return stop;
}

const stopMicrophone = lendingButton(
  $("#talk"),
  "microphone",
  () =>
    borrowMicrophone((samples) => {
      stream("M", samples);
      $("#talk").style.setProperty("--level", Math.sqrt(Math.max(0, ...samples) / 32768));
    }),
  () => act("listen"),
);

const stopWebcam = lendingButton($("#webcam"), "webcam", () =>
  borrowWebcam((jpeg) => {
    stream("C", jpeg);
    $("#robot").classList.toggle("watching", Boolean(jpeg));
  }),
);

async function say(text) {
  const form = $("#composer");
  if (!text.trim()) return;
  // The simulator refuses a second message; the first one still owns the busy mark.
  const first = form.ariaBusy !== "true";
  form.ariaBusy = true;
  const said = await attempt(() => act("say", { text }));
  if (first) form.ariaBusy = false;
  if (!said) $("#say").value ||= text;
}

function pat(heldMs) {
  const duration = Math.min(Math.max(heldMs, DEBOUNCE_MS) + DEBOUNCE_MS, LONGEST_PAT_MS);
  showHearts();
  attempt(() => act("pat", { duration_ms: Math.round(duration) }));
}

function log(role, text) {
  const lines = $("#log");
  const last = lines.lastElementChild;
  // A server may send one caption by two routes, and a transcript may only echo the typing.
  const words = (line) => line.toLowerCase().replace(/[\p{P}\s]/gu, "");
  const echo = last?.className === (role === "heard" ? "typed" : role) && role !== "typed";
  if (echo && words(last.textContent) === words(text)) return;
  lines.append(Object.assign(document.createElement("p"), { className: role, textContent: text }));
  if (lines.childElementCount > MAX_LOG_LINES) lines.firstElementChild.remove();
  lines.scrollTop = lines.scrollHeight;
}

function showStatus(status) {
  if ($("#status").dataset.state === status) return;
  $("#status").dataset.state = status;
  $("#status").textContent = STATUS[status];
  clearTimeout(microphoneTimer);
  if (status !== "listening" && status !== "speaking") {
    microphoneTimer = setTimeout(stopMicrophone, MICROPHONE_IDLE_MS);
  }
}

function drawRoom({ bearings, yaw, pitch, can_shake }) {
  const occupied = bearings.length > 0;
  $("#shake").hidden = !can_shake;
  $("#visitor").ariaPressed = occupied;
  $("#room").hidden = !occupied;
  const view = `view?${[yaw, pitch, ...bearings]}`;
  if (occupied && $("#view").getAttribute("src") !== view) $("#view").src = view;
}

function sit() {
  attempt(() => act("sit", { bearing: $("#bearing").valueAsNumber }));
}

function onUpdate({ robot, captions, sounds }) {
  drawBody(robot);
  drawScreen(robot);
  drawRoom(robot);
  speaker.volume = robot.volume;
  const mcp = robot.firmware === "mcp";
  showStatus(mcp && robot.state === "idle" && !robot.connected ? "searching" : robot.state);
  $("#firmware").textContent = `virtual, ${mcp ? "MCP" : "factory"} firmware`;
  for (const control of document.querySelectorAll("#say, #send, #suggestions button")) {
    control.disabled = !robot.can_type;
  }
  $("#say").placeholder = robot.can_type ? "Say something…" : "To type, start with --brain-url";
  for (const [role, text] of captions) log(role, text);
  for (const sound of sounds) speaker.jingle(sound);
}

onPat(pat);
$("#pat").addEventListener("click", () => pat(0));
$("#screen").addEventListener("click", () => attempt(() => act("tap")));
$("#wake").addEventListener("click", () => attempt(() => act("wake")));
$("#shake").addEventListener("click", () => attempt(() => act("shake", { seconds: SHAKE_SECONDS })));
$("#bearing").addEventListener("input", sit);
$("#visitor").addEventListener("click", () => ($("#room").hidden ? sit() : attempt(() => act("leave"))));
$("#sound").addEventListener("click", () => speaker.toggle());
for (const chip of $("#suggestions").children) {
  chip.addEventListener("click", () => say(chip.textContent));
}
$("#composer").addEventListener("submit", (event) => {
  event.preventDefault();
  const text = $("#say").value;
  $("#say").value = "";
  say(text);
});
for (const gesture of ["click", "submit"]) {
  addEventListener(gesture, () => speaker.unlock());
}

connect({
  onUpdate,
  onAudio: (pcm) => speaker.play(pcm),
  onOpen: () => $("#log").replaceChildren(),
  onLost() {
    showStatus("lost");
    stopMicrophone();
    stopWebcam();
  },
});
