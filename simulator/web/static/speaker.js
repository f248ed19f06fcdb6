// Plays what the robot's speaker plays, once the browser allows sound.

const SAMPLE_RATE = 24_000;
const BUFFER_SECONDS = 0.12;
const MAX_LAG_SECONDS = 1;
// Stand-ins for the firmware's own sounds, as notes in hertz.
const JINGLES = { pop: [880], alert: [660, 880], chime: [784, 988, 1319], shutter: [2200, 1500] };
const NOTE_SECONDS = 0.09;

export class Speaker {
  #context = new AudioContext({ sampleRate: SAMPLE_RATE });
  #volume = this.#context.createGain();
  #endsAt = 0;
  #muted = false;
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
    this.#volume.connect(this.#context.destination);
    this.#context.addEventListener("statechange", () => onChange(this.audible));
    onChange(this.audible);
  }

  get audible() {
    return this.#context.state === "running" && !this.#muted;
  }

  set volume(percent) {
    this.#volume.gain.value = percent / 100;
  }

  /** Browsers allow this only in answer to a click or a key. */
  unlock() {
    this.#context.resume();
  }

  toggle() {
    this.#muted = this.audible;
    this.unlock();
    this.#onChange(this.audible);
  }

  play(pcm) {
    const now = this.#context.currentTime;
    if (!this.audible || this.#endsAt > now + MAX_LAG_SECONDS) return;
    const samples = Float32Array.from(new Int16Array(pcm), (sample) => sample / 32768);
    const buffer = new AudioBuffer({ length: samples.length, sampleRate: SAMPLE_RATE });
    buffer.copyToChannel(samples, 0);
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#volume);
    if (this.#endsAt < now) this.#endsAt = now + BUFFER_SECONDS;
    source.start(this.#endsAt);
    this.#endsAt += buffer.duration;
  }

  jingle(name) {
    if (!this.audible) return;
    JINGLES[name].forEach((frequency, index) => {
      const start = this.#context.currentTime + index * NOTE_SECONDS;
      const note = new OscillatorNode(this.#context, { frequency });
      const fade = new GainNode(this.#context, { gain: 0.18 });
      fade.gain.setTargetAtTime(0, start, NOTE_SECONDS / 3);
      note.connect(fade).connect(this.#volume);
      note.start(start);
      note.stop(start + 3 * NOTE_SECONDS);
    });
  }
}
