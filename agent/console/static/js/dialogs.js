// Short messages, and questions that need an answer.

import { button, field, h } from "./dom.js";

export function toast(text, isError = false) {
  const element = h(isError ? "p.toast.bad" : "p.toast", null, text);
  document.getElementById("toasts").append(element);
  setTimeout(() => element.remove(), isError ? 8000 : 3500);
}

/** Makes an event handler that tells the user if `action` fails. */
export const guarded = (action) => async (...given) => {
  try {
    return await action(...given);
  } catch (error) {
    toast(error.message, true);
  }
};

/** Resolves to the control's value, or true if there is none; or to null if cancelled. */
export function inquire({ title, text, items, label, control, action, isDangerous }) {
  const cancel = button("Cancel", () => dialog.close(), { autofocus: !control });
  const dialog = h("dialog", { "aria-label": title },
    h("form.stack", { method: "dialog" },
      h("h2", null, title),
      text && h("p.muted", null, text),
      items && h("ul", null, items.map((item) => h("li", null, item))),
      control && field(label, control),
      h("div.row.end", null, cancel,
        h(isDangerous ? "button.danger" : "button.primary", { value: "yes" }, action))));
  document.body.append(dialog);
  dialog.showModal();
  control?.select?.();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes" ? (control?.value.trim() ?? true) : null);
    });
  });
}
