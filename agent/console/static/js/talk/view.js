// The Talk view: conversations, and the evidence for each answer.

import { get, path, post, serial } from "../api.js";
import { forget } from "../corrections.js";
import { guarded } from "../dialogs.js";
import { button, empty, h, icon, render, setOptions, toggle } from "../dom.js";
import { count, moment } from "../format.js";
import { state } from "../state.js";
import { evidencePanel } from "./evidence.js";
import { microphoneButton } from "./voice.js";

const SUGGESTIONS = ["Summarize the tour", "Where did we go?", "What did you see?", "Where did we stay the longest?"];
const MODES = [["grounded", "Grounded"], ["verbal", "Verbal"], ["triples", "Triples"], ["wizard", "Wizard"]];

// Not crypto.randomUUID, which only secure pages have.
const newName = () => `console-${Date.now().toString(36)}${Math.random().toString(36).slice(2, 6)}`;

export function talkView() {
  let name = newName();
  let turns = [];
  let opened = null;
  /** The question that awaits its answer, and how many turns came before it. */
  let pending = null;

  const evidence = evidencePanel();
  const [earlier, status] = [h("ul"), h("p.muted.status", { role: "status" })];
  const log = h("div.log", { role: "region", "aria-label": "Conversation", tabindex: 0 });
  const announcer = h("p.unseen", { "aria-live": "polite" });
  const input = h("input.grow", { "aria-label": "Question", placeholder: "Ask about the tour", autocomplete: "off" });
  const send = h("button.primary", null, "Ask");
  const mode = h("select.small", { "aria-label": "Mode" });
  setOptions(mode, MODES, state.mode);
  const speak = toggle("Robot says it too", false);
  const goTo = (conversation) => (location.hash = path`#/talk/${conversation}`);
  const forgetButton = button("Forget conversation", () => forget({ conversation: name }, turns[0].text), { class: "quiet small" });

  const openEvidence = guarded(async (id, takesFocus) => {
    opened = id;
    drawLog();
    await evidence.show(id);
    if (takesFocus) evidence.element.focus();
  });

  const turnRow = ({ id, speaker, text }) =>
    h("div.turn", { class: speaker },
      h("p", null, h("span.unseen", null, `${speaker}: `), text),
      speaker === "robot" && button([icon("search"), "Evidence"], () => openEvidence(id, true), {
        class: "quiet small", "aria-pressed": id === opened, "data-key": id,
      }));

  function drawLog() {
    const waiting = pending?.name === name ? pending : null;
    const [before, top] = [log.textContent, log.scrollTop];
    render(log, [turns, opened, waiting], () => turns.length || waiting
      ? [
        turns.map(turnRow),
        waiting?.after === turns.length && turnRow({ speaker: "person", text: waiting.text }),
        waiting && turns.length <= waiting.after + 1 && h("div.turn.robot", null, h("p.muted", null, "Thinking…")),
      ]
      : empty("talk", "Ask about the tour",
        h("p", null, "Every answer comes with its evidence."),
        h("div.row.centred", null, SUGGESTIONS.map((text) => button(text, () => ask(text), { class: "chip" })))));
    log.scrollTop = log.textContent === before ? top : log.scrollHeight;
    forgetButton.hidden = !turns.length;
  }

  const reload = serial(async () => {
    const asked = name;
    const { conversations } = await get("/api/conversations");
    const exists = conversations.some((each) => each.name === asked);
    const loaded = exists ? (await get(path`/api/conversation?name=${asked}`)).turns : [];
    if (asked !== name) return;
    turns = loaded;
    if (opened && !turns.some(({ id }) => id === opened)) {
      opened = null;
      evidence.clear();
    }
    render(earlier, [conversations, name], () => conversations.length
      ? conversations.map((each) => h("li", null,
        h("a", { href: path`#/talk/${each.name}`, "aria-current": each.name === name, "data-key": each.name },
          h("span.clip", null, each.opening || each.name),
          h("small.muted.clip", null, `${moment(each.time)} · ${count(each.turns, "question")}`))))
      : h("li.muted.hint", null, "Conversations are kept here, also those held aloud with the robot."));
    drawLog();
  });

  const ask = guarded(async (text) => {
    if (pending || !text) return;
    pending = { name, text, after: turns.length };
    [input.value, status.textContent, send.ariaDisabled] = ["", "", true];
    drawLog();
    try {
      const reply = await post("/api/ask", { text, conversation: name, mode: mode.value, speak: state.robot && speak.input.checked });
      announcer.textContent = reply.text;
      await reload();
      if (turns.some(({ id }) => id === reply.id)) openEvidence(reply.id, false);
    } catch (error) {
      input.value ||= text;
      throw error;
    } finally {
      [pending, send.ariaDisabled] = [null, null];
      drawLog();
    }
  });

  function onsubmit(event) {
    event.preventDefault();
    ask(input.value.trim());
  }

  const microphone = microphoneButton({ onText: ask, onStatus: (text) => (status.textContent = text) });
  const element = h("div.talk", null,
    h("h1.unseen", null, "Talk"),
    h("nav.conversations", { "aria-label": "Conversations" },
      button([icon("plus"), "New conversation"], () => {
        goTo(newName());
        input.focus();
      }),
      earlier),
    h("section.card.chat", null, log, announcer,
      h("form.composer", { onsubmit }, status,
        h("div.row.nowrap", null, input, microphone, send),
        h("div.row", null, mode, speak.element, h("span.grow"), forgetButton))),
    evidence.element);

  function update([wanted]) {
    name = wanted || name;
    if (!wanted) history.replaceState(null, "", path`#/talk/${name}`);
    speak.element.hidden = !state.robot;
    return reload();
  }

  return { element, update };
}
