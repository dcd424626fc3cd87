// Showing how far the server has come with a request that takes long.

import { get } from "./api.js";
import { h } from "./dom.js";
import { toast } from "./toast.js";

const PAUSE = 400;

/** Show a message while a request runs, and a bar once the server reports on its work. */
export async function withProgress(message, request) {
  const bar = h("progress", { "aria-label": "Progress", hidden: true });
  const task = h("span.muted");
  toast(h("span.line", message, bar, task));
  let isOver = false;

  async function look() {
    // The request itself will say so if the server cannot be reached.
    const { progress } = isOver ? {} : await get("progress").catch(() => ({}));
    if (isOver) return;
    if (progress) {
      Object.assign(bar, { hidden: false, max: progress.total, value: progress.done });
      if (task.textContent !== progress.task) task.textContent = progress.task;
    }
    setTimeout(look, PAUSE);
  }

  setTimeout(look, PAUSE);
  try {
    return await request();
  } finally {
    isOver = true;
  }
}
