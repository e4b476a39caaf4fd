// The Record view: two ways to add a tour without a robot.

import { h, heading } from "../dom.js";
import { uploadCard } from "./upload.js";
import { walkCard } from "./walk.js";

export const recordView = () => ({
  element: h("div.page", null,
    heading("Record a tour", "No robot is needed: import a recording, or walk round with this device."),
    h("div.halves", null, uploadCard(), walkCard())),
  update() {},
});
