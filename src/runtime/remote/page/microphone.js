// Records speech as WAV, which wych transcribes.

const RATE = 16_000;
/** As much as fits in one frame. */
const LONGEST_MS = 8 * 60_000;

/**
 * Starts to record.
 * @returns {Promise<() => Promise<ArrayBuffer>>} what ends the recording and gives it
 */
export async function record() {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
  const recorder = new MediaRecorder(stream);
  /** @type {Promise<Blob>} */
  const recorded = new Promise((give) => (recorder.ondataavailable = ({ data }) => give(data)));
  const stop = () => {
    recorder.stop();
    for (const track of stream.getTracks()) track.stop();
  };
  const timer = setTimeout(stop, LONGEST_MS);
  recorder.start();
  return async () => {
    clearTimeout(timer);
    stop();
    const bytes = await (await recorded).arrayBuffer();
    const audio = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(bytes);
    return wav(audio.getChannelData(0));
  };
}

/** @param {Float32Array} samples */
function wav(samples) {
  const size = samples.length * 2;
  const file = new DataView(new ArrayBuffer(44 + size));
  /** @param {string} text */
  const tag = (text) => new DataView(new TextEncoder().encode(text).buffer).getUint32(0, true);
  // After the format's length: PCM in one channel, the two rates, and frames of 2 bytes and 16 bits.
  const format = [tag("fmt "), 16, 0x1_0001, RATE, RATE * 2, 0x10_0002];
  const header = [tag("RIFF"), 36 + size, tag("WAVE"), ...format, tag("data"), size];
  for (const [at, word] of header.entries()) file.setUint32(at * 4, word, true);
  for (const [at, sample] of samples.entries()) {
    file.setInt16(44 + at * 2, Math.max(-1, Math.min(1, sample)) * 0x7fff, true);
  }
  return file.buffer;
}
