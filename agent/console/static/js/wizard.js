// The Wizard view: a person answers in the robot's place, and the answers become examples.

import { get, path, post, serial } from "./api.js";
import { guarded } from "./dialogs.js";
import { button, card, field, h, heading, render, table, toggle } from "./dom.js";
import { count } from "./format.js";
import { state } from "./state.js";

const POLL = 1000;

export function wizardView() {
  let question = null;

  const [asked, record, listed] = [h("div.asked", { "aria-live": "polite" }), h("div.prose", { tabindex: 0, role: "region", "aria-label": "Record of the tour" }), h("div")];
  const status = h("p.muted", { role: "status" });
  const [ownQuestion, answer] = [0, 1].map(() => h("input", { autocomplete: "off", maxlength: 2000 }));
  const questionField = field("Question", ownQuestion);
  const keep = toggle("Keep as an example", true);
  const send = h("button.primary");

  const turn = (speaker, text) => h("div.turn", { class: speaker }, h("p", null, h("span.unseen", null, `${speaker}: `), text));
  const hint = () => state.mode === "wizard"
    ? "No question is waiting. You can also write one yourself."
    : "Questions asked in the mode Wizard come here. You can also write one yourself.";

  function drawQuestion(waiting) {
    // An answer that was meant for one question must not go to the next.
    const isNew = waiting?.id !== question?.id;
    if (isNew && answer.value) {
      status.textContent = `Not sent: ${answer.value}`;
      answer.value = "";
    }
    question = waiting;
    render(asked, question, () => question
      ? [question.history.slice(-3).map(([text, reply]) => [turn("person", text), turn("robot", reply)]), turn("person", question.text)]
      : h("p.muted", null, hint()));
    [questionField.hidden, keep.element.hidden] = [Boolean(question), !question];
    send.textContent = question ? "Answer" : "Add example";
    if (isNew && question) answer.focus();
  }

  const withdraw = guarded(async (id) => {
    await post(path`/api/examples/${id}/withdraw`);
    await reload();
  });

  const reload = serial(async () => {
    const [desk, { examples }] = await Promise.all([get("/api/wizard"), get("/api/examples")]);
    drawQuestion(desk.question);
    render(record, desk.record, () => (desk.record || "There has been no tour yet.").split("\n").map((line) => h("p", null, line)));
    render(listed, examples, () => examples.length
      ? table("Examples", ["Question", "Answer", "In the prompt", "Action"], examples.map((each) => [
        each.text, each.response, each.is_in_prompt ? "Yes" : "",
        button("Withdraw", () => withdraw(each.id), { class: "quiet small", "data-key": each.id }),
      ]))
      : h("p.muted", null, "None yet."));
  });

  const submit = guarded(async () => {
    const text = answer.value;
    answer.value = status.textContent = "";
    try {
      if (question) await post("/api/wizard", { question: question.id, text, is_example: keep.input.checked });
      else {
        await post("/api/examples", { examples: [{ text: ownQuestion.value, response: text }] });
        ownQuestion.value = "";
        ownQuestion.focus();
      }
    } catch (error) {
      answer.value ||= text;
      throw error;
    }
    await reload();
  });

  const importFile = guarded(async ({ target }) => {
    const lines = (await target.files[0].text()).split("\n");
    target.value = "";
    const examples = lines.flatMap((line, index) => {
      try {
        return line.trim() ? [JSON.parse(line)] : [];
      } catch {
        throw new Error(`Line ${index + 1} is not JSON.`);
      }
    });
    status.textContent = `Added ${count((await post("/api/examples", { examples })).added, "example")}.`;
    await reload();
  });

  function onsubmit(event) {
    event.preventDefault();
    submit();
  }

  const chooser = h("input", { type: "file", accept: ".jsonl,.json,.txt", hidden: true, onchange: importFile });
  const element = h("div.page", null,
    heading("Wizard", "Answer in the robot's place. Each answer is kept with the graph as you see it here."),
    h("div.halves.wizard", null,
      card("Conversation", asked,
        h("form", { onsubmit }, questionField, field("Answer", answer), h("div.row", null, send, keep.element), status)),
      card("What the robot knows", record)),
    h("section.card.padded", null,
      h("div.row", null, h("h2", null, "Examples"), h("span.grow"), chooser,
        button("Import", () => chooser.click(), { class: "small" }),
        h("a", { href: "/api/examples.jsonl", download: "examples.jsonl" }, "Export")),
      listed));

  // A question comes up a moment after it is stored, and that is no change of the graph.
  setInterval(() => element.hidden || document.hidden || reload().catch(console.warn), POLL);

  return { element, update: reload };
}
