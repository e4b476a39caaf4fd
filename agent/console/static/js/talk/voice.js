// The microphone button: press, speak, and press again.

import { post } from "../api.js";
import { guarded } from "../dialogs.js";
import { iconButton } from "../dom.js";

const LONGEST_MS = 30_000;

export function microphoneButton({ onText, onStatus }) {
  let recorder;

  async function hear() {
    const stream = await navigator.mediaDevices.getUserMedia({ audio: true });
    const parts = [];
    recorder = new MediaRecorder(stream);
    recorder.ondataavailable = ({ data }) => parts.push(data);
    recorder.start();
    element.ariaPressed = true;
    onStatus("Listening. Press the microphone again when you have finished.");
    const limit = setTimeout(() => recorder.stop(), LONGEST_MS);
    await new Promise((resolve) => (recorder.onstop = resolve));
    clearTimeout(limit);
    for (const track of stream.getTracks()) track.stop();
    element.ariaPressed = false;
    onStatus("Transcribing…");
    return (await post("/api/transcribe", new Blob(parts))).text.trim();
  }

  let isBusy = false;
  const element = iconButton("microphone", "Speak a question", guarded(async () => {
    if (isBusy) return recorder?.stop();
    if (!isSecureContext) throw new Error("The microphone needs the https link that the daemon printed.");
    isBusy = true;
    const text = await hear().finally(() => {
      isBusy = false;
      onStatus("");
    });
    if (text) onText(text);
    else onStatus("No words were heard.");
  }), { "aria-pressed": false });
  return element;
}
