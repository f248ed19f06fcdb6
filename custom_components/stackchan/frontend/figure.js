// The robot itself: its screen, its ring and the way its head is turned.

const FACES = ["idle", "happy", "thinking", "sad", "surprised", "embarrassed"];
const LEDS_PER_SIDE = 6;
const SHELL_SLICES = 14;
// Less than the real angles, so that the face never turns out of sight.
const TURN_SCALE = 0.42;
const TILT_SCALE = 0.4;

// Factory firmware has its own artwork, with no surprised or embarrassed face.
const DOUBTFUL = { eyes: "M47 54h12M101 50h12", mouth: "M70 86l20-4" };
const HAPPY = { eyes: "M45 56q8-13 16 0M99 56q8-13 16 0", mouth: "M66 79q14 13 28 0" };
const DRAWINGS = {
  idle: { eyes: "M53 52v1M107 52v1", mouth: "M66 83h28", dots: true },
  happy: HAPPY,
  thinking: DOUBTFUL,
  sad: { eyes: "M46 57l13-6M114 57l-13-6", mouth: "M68 87q12-10 24 0" },
  surprised: DOUBTFUL,
  embarrassed: HAPPY,
  // The face makes way for a caption, whose words are not for every dashboard.
  text: { eyes: "M30 42h100M30 60h100M30 78h60", mouth: "" },
};

const strip = (side) => `<div class="strip ${side}">${"<i></i>".repeat(LEDS_PER_SIDE)}</div>`;
const slice = (_, depth) => `<div class="slice" style="--depth:${SHELL_SLICES - depth}"></div>`;

export const FIGURE = `
  <div class="figure" role="img">
    <div class="halo"></div>
    <div class="feet"></div>
    <div class="head">
      ${Array.from({ length: SHELL_SLICES }, slice).join("")}
      <div class="front">
        ${strip("left")}
        <div class="screen">
          <div class="frames"></div>
          <svg viewBox="0 0 160 120"><path class="eyes"/><path class="mouth"/></svg>
        </div>
        ${strip("right")}
      </div>
    </div>
  </div>`;

/** An LED looks far brighter than a pixel of the same value. */
function glow(colour) {
  const peak = Math.max(...colour);
  if (!peak) return "transparent";
  const hue = colour.map((level) => Math.round((level * 255) / peak));
  return `rgb(${hue.join(" ")} / ${((peak / 255) ** 0.3).toFixed(2)})`;
}

function blend(colours) {
  return [0, 1, 2].map((i) => colours.reduce((sum, each) => sum + each[i], 0) / colours.length);
}

export class Figure {
  #root;
  #fetchSheet;
  #checksum;

  constructor(root, fetchSheet) {
    this.#root = root;
    this.#fetchSheet = fetchSheet;
  }

  draw(view, say) {
    const root = this.#root;
    const face = ["connected", "idle"].includes(view.link) ? (view.face ?? "text") : null;
    root.dataset.face = face ?? "none";
    root.ariaLabel = say(`face_${root.dataset.face}`);
    root.classList.toggle("blinking", Boolean(view.blinking));
    root.classList.toggle("speaking", Boolean(view.speaking));
    if (face) this.#drawFace(face, view.frames);
    this.#drawRing(view.ring ?? Array(2 * LEDS_PER_SIDE).fill([0, 0, 0]));
    const { now, home } = view.head ?? {};
    // Negative yaw is the robot's left, which is the viewer's right.
    root.style.setProperty("--turn", `${now ? -now.yaw * TURN_SCALE : 0}deg`);
    root.style.setProperty("--tilt", `${now ? (now.pitch - home.pitch) * TILT_SCALE : 0}deg`);
  }

  #drawFace(face, checksum) {
    const { eyes, mouth, dots } = DRAWINGS[face];
    this.#root.querySelector(".eyes").setAttribute("d", eyes);
    this.#root.querySelector(".eyes").classList.toggle("dots", Boolean(dots));
    this.#root.querySelector(".mouth").setAttribute("d", mouth);
    this.#root.style.setProperty("--row", FACES.indexOf(face) / (FACES.length - 1));
    if (checksum !== this.#checksum) this.#wear(checksum);
  }

  async #wear(checksum) {
    this.#checksum = checksum;
    const url = checksum && (await this.#fetchSheet().catch(() => null));
    if (checksum !== this.#checksum) return;
    this.#root.dataset.art = url ? "frames" : "drawing";
    this.#root.querySelector(".frames").style.backgroundImage = url ? `url("${url}")` : "";
  }

  /** Ask again for a sheet that did not come. */
  retry() {
    if (this.#root.dataset.art !== "frames") this.#checksum = undefined;
  }

  #drawRing(ring) {
    this.#root.querySelectorAll(".strip i").forEach((led, index) => {
      led.style.setProperty("--glow", glow(ring[index]));
    });
    this.#root.style.setProperty("--left", glow(blend(ring.slice(0, LEDS_PER_SIDE))));
    this.#root.style.setProperty("--right", glow(blend(ring.slice(LEDS_PER_SIDE))));
  }
}
