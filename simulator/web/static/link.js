// The page's connection to the simulator.

const RETRY_MS = 1500;
const ACTION_MS = 180_000;
const MAX_UNSENT_BYTES = 256 * 1024;

let socket;

export function connect(handlers) {
  socket = new WebSocket(new URL("live", location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  socket.onopen = handlers.onOpen;
  socket.onmessage = ({ data }) =>
    typeof data === "string" ? handlers.onUpdate(JSON.parse(data)) : handlers.onAudio(data);
  socket.onclose = () => {
    handlers.onLost();
    setTimeout(() => connect(handlers), RETRY_MS);
  };
}

/** Sends microphone ("M") or camera ("C") data, unless the socket is behind. */
export function stream(kind, data) {
  if (socket.readyState === WebSocket.OPEN && socket.bufferedAmount < MAX_UNSENT_BYTES) {
    socket.send(new Blob([kind, data]));
  }
}

/** Does something to the robot, or throws an error that is fit to show. */
export async function act(action, details = {}) {
  const response = await fetch("do", {
    method: "POST",
    body: JSON.stringify({ action, ...details }),
    signal: AbortSignal.timeout(ACTION_MS),
  }).catch(() => {
    throw new Error("The simulator cannot be reached.");
  });
  if (!response.ok) throw new Error(await response.text());
}
