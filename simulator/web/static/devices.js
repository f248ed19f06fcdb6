// Borrows the microphone and the webcam. Each function resolves to one that gives it back.

const PICTURE = { width: 320, height: 240 };
const PICTURE_MS = 250;

async function borrow(constraints, use) {
  const stream = await navigator.mediaDevices.getUserMedia(constraints);
  const stopTracks = () => stream.getTracks().forEach((track) => track.stop());
  try {
    const finish = await use(stream);
    return () => {
      stopTracks();
      finish();
    };
  } catch (error) {
    stopTracks();
    throw error;
  }
}

export function borrowMicrophone(onSamples) {
  return borrow({ audio: { echoCancellation: true } }, async (stream) => {
    const context = new AudioContext();
    await context.audioWorklet.addModule("static/capture.js");
    const capture = new AudioWorkletNode(context, "capture", {
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: "explicit",
    });
    capture.port.onmessage = ({ data }) => onSamples(data);
    context.createMediaStreamSource(stream).connect(capture);
    return () => context.close();
  });
}

/** Calls back with each JPEG, and last of all with an empty string. */
export function borrowWebcam(onPicture) {
  return borrow({ video: PICTURE }, async (stream) => {
    const video = Object.assign(document.createElement("video"), {
      srcObject: stream,
      muted: true,
      playsInline: true,
    });
    await video.play();
    const canvas = Object.assign(document.createElement("canvas"), PICTURE);
    let lent = true;
    const timer = setInterval(() => {
      const scale = Math.max(canvas.width / video.videoWidth, canvas.height / video.videoHeight);
      const [width, height] = [video.videoWidth * scale, video.videoHeight * scale];
      const [left, top] = [(canvas.width - width) / 2, (canvas.height - height) / 2];
      canvas.getContext("2d").drawImage(video, left, top, width, height);
      canvas.toBlob((jpeg) => lent && onPicture(jpeg), "image/jpeg", 0.8);
    }, PICTURE_MS);
    return () => {
      lent = false;
      clearInterval(timer);
      onPicture("");
    };
  });
}
