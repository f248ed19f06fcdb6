// A pad that aims the head. To a keyboard or a screen reader it is two sliders.

const KEY_DEGREES = 5;
// The pad is seen as the figure is, so its right is the robot's left.
const KEYS = {
  ArrowLeft: ["yaw", KEY_DEGREES],
  ArrowRight: ["yaw", -KEY_DEGREES],
  ArrowUp: ["pitch", KEY_DEGREES],
  ArrowDown: ["pitch", -KEY_DEGREES],
};

export const PAD = `
  <div class="pad">
    <input type="range" name="yaw" data-label="yaw" dir="rtl">
    <input type="range" name="pitch" data-label="pitch" aria-orientation="vertical">
    <div class="knob"></div>
  </div>
  <button type="button" class="centre" data-label="centre">
    <ha-icon icon="mdi:image-filter-center-focus"></ha-icon>
  </button>`;

export class Pad {
  #pad;
  #centre;
  #sliders;
  #look;
  #head = null;
  // Where the user has put the knob, until the robot has been told.
  #wanted = null;
  #dragging = false;
  #sending = false;

  constructor(root, look) {
    const pad = (this.#pad = root.querySelector(".pad"));
    this.#centre = root.querySelector(".centre");
    this.#sliders = [...pad.querySelectorAll("input")];
    this.#look = look;
    this.#centre.onclick = () => this.#aim(this.#head.home);
    pad.oninput = ({ target }) => this.#aim({ [target.name]: target.valueAsNumber });
    pad.onkeydown = (event) => {
      if (!(event.key in KEYS)) return;
      event.preventDefault();
      const [axis, degrees] = KEYS[event.key];
      this.#aim({ [axis]: this.#pose[axis] + degrees });
    };
    pad.onpointerdown = (event) => {
      if (this.#centre.disabled || event.button) return;
      pad.setPointerCapture(event.pointerId);
      this.#dragging = true;
      this.#drag(event);
    };
    pad.onpointermove = (event) => this.#dragging && this.#drag(event);
    pad.onpointerup = () => this.#drop(this.#wanted);
    pad.onpointercancel = () => this.#drop(null);
  }

  draw(head, disabled) {
    this.#head = head;
    for (const control of [...this.#sliders, this.#centre]) control.disabled = disabled;
    if (head) this.#place();
  }

  get #pose() {
    return this.#wanted ?? this.#head.rest;
  }

  #place() {
    for (const slider of this.#sliders) {
      const [min, max] = this.#head.limits[slider.name];
      const value = this.#pose[slider.name];
      Object.assign(slider, { min, max, value, ariaValueText: `${value}°` });
      this.#pad.style.setProperty(`--${slider.name}`, (max - value) / (max - min));
    }
  }

  #drag({ clientX, clientY }) {
    const box = this.#pad.getBoundingClientRect();
    const inset = this.#pad.querySelector(".knob").offsetWidth / 2;
    const angle = (axis, offset, length) => {
      const [min, max] = this.#head.limits[axis];
      return max - ((offset - inset) / (length - 2 * inset)) * (max - min);
    };
    this.#aim({
      yaw: angle("yaw", clientX - box.left, box.width),
      pitch: angle("pitch", clientY - box.top, box.height),
    });
  }

  #drop(pose) {
    if (!this.#dragging) return;
    this.#dragging = false;
    this.#wanted = null;
    if (pose) this.#aim(pose);
    else this.draw(this.#head, this.#centre.disabled);
  }

  #aim(angles) {
    if (!this.#head) return;
    this.#wanted = { ...this.#pose };
    for (const [axis, angle] of Object.entries(angles)) {
      const [min, max] = this.#head.limits[axis];
      this.#wanted[axis] = Math.round(Math.min(max, Math.max(min, angle)));
    }
    this.#place();
    // A drag is sent at its end, since each pose is stored and recorded.
    if (!this.#dragging && !this.#sending) this.#send();
  }

  async #send() {
    this.#sending = true;
    let sent;
    while (this.#wanted && this.#wanted !== sent && !this.#dragging) {
      sent = this.#wanted;
      if ((await this.#look(sent)) && this.#head) this.#head.rest = sent;
    }
    this.#sending = false;
    if (!this.#dragging) this.#wanted = null;
    if (this.#head) this.#place();
  }
}
