// An audio worklet that turns the microphone into 60 ms pieces of 16 kHz s16.

const RATE = 16_000;
const PIECE_SAMPLES = 960;

registerProcessor("capture", class extends AudioWorkletProcessor {
  piece = new Int16Array(PIECE_SAMPLES);
  filled = 0;
  phase = 0;
  sum = 0;
  count = 0;

  process([[input = []]]) {
    // Each output sample is the mean of the input samples that it spans.
    for (const sample of input) {
      this.sum += sample;
      this.count++;
      this.phase += RATE;
      if (this.phase < sampleRate) continue;
      const mean = Math.max(-1, Math.min(1, this.sum / this.count));
      for (; this.phase >= sampleRate; this.phase -= sampleRate) this.emit(mean);
      this.sum = this.count = 0;
    }
    return true;
  }

  emit(sample) {
    this.piece[this.filled++] = sample * 32767;
    if (this.filled < PIECE_SAMPLES) return;
    this.port.postMessage(this.piece);
    this.filled = 0;
  }
});
