// Importing a video, photos or a zipped tour.

import { lines, path, post, put } from "../api.js";
import { toast } from "../dialogs.js";
import { button, card, fill, h, icon } from "../dom.js";
import { bytes, capital } from "../format.js";
import { refresh, state } from "../state.js";

const MOST_PROBLEMS = 100;

export function uploadCard() {
  const [bar, status] = [h("progress", { "aria-label": "Import", hidden: true }), h("div.row", { role: "status" })];
  const [amount, problems] = [h("p.muted.numeric"), h("ul.problems")];
  const input = h("input", { type: "file", multiple: true, hidden: true, onchange: () => start([...input.files]) });
  const choose = button("Choose files", () => input.click(), { class: "primary" });
  const zone = h("div.drop", {
    ondragover(event) {
      event.preventDefault();
      zone.classList.add("over");
    },
    ondragleave: () => zone.classList.remove("over"),
    ondrop(event) {
      event.preventDefault();
      zone.classList.remove("over");
      if ([...event.dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory)) {
        toast("Please zip the folder first, or drop the files that are in it.", true);
      } else start([...event.dataTransfer.files]);
    },
  }, icon("upload"), h("strong", null, "Drop a video, photos, a table, a zipped tour or a pack"),
  h("p.muted", null, `Up to ${bytes(state.largest_upload)} in all`), choose, input);

  function progress(stage, done, total, format = String) {
    if (status.textContent !== stage) fill(status, stage);
    bar.hidden = false;
    if (total) bar.value = done / total;
    else bar.removeAttribute("value");
    amount.textContent = total ? `${format(done)} of ${format(total)}` : done || "";
  }

  async function send(files) {
    const total = files.reduce((sum, file) => sum + file.size, 0);
    if (total > state.largest_upload) {
      throw new Error(`That is ${bytes(total)}, and the limit is ${bytes(state.largest_upload)}.`);
    }
    progress("Uploading");
    const { id } = await post("/api/uploads");
    let sent = 0;
    for (const file of files) {
      await put(path`/api/uploads/${id}/${file.name}`, file, (part) => progress("Uploading", sent + part, total, bytes));
      sent += file.size;
    }
    return id;
  }

  async function runImport(id) {
    progress("Reading");
    let imported;
    for await (const line of lines(path`/api/uploads/${id}/import`)) {
      if (line.error) throw new Error(line.error);
      if (line.progress) progress(capital(line.progress.stage), line.progress.done, line.progress.total);
      if (line.problem && problems.childElementCount < MOST_PROBLEMS) {
        problems.append(h("li", null, h("strong", null, line.problem.where), ` ${line.problem.what}`));
      }
      imported ??= line.imported;
    }
    if (!imported) throw new Error("The import was cut short. Import it again to finish it.");
    return imported;
  }

  async function start(files) {
    if (choose.disabled || !files.length) return;
    choose.disabled = true;
    fill(problems);
    const warn = (event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    try {
      const { tour, is_new } = await runImport(await send(files));
      await refresh();
      const message = is_new ? "The tour is imported." : "This tour was already here.";
      fill(status, h("strong.grow", null, message), h("a.button", { href: path`#/tour/${tour}` }, "Open the tour"));
      if (!element.offsetParent) toast(message);
    } catch (error) {
      fill(status, h("p.notice.bad.grow", null, error.message));
      if (!element.offsetParent) toast(error.message, true);
    } finally {
      removeEventListener("beforeunload", warn);
      [choose.disabled, bar.hidden, amount.textContent, input.value] = [false, true, "", ""];
    }
  }

  const element = card("Import a recording", zone, status, bar, amount, problems);
  return element;
}
