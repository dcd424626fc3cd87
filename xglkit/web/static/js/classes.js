// Adding and renaming classes.

import { tell } from "./answers.js";
import { prompt } from "./dialog.js";
import { labelsOf } from "./parts.js";
import { signal, store } from "./store.js";

export const sameName = (a, b) => String(a).toLowerCase() === String(b).toLowerCase();

export async function addClass() {
  const { status } = store;
  const hint = "Your earlier answers stay as they are.";
  const label = await askName(status, { title: "Add a class", action: "Add", hint });
  if (label === undefined) return;
  await save(`New class ${label}`, { type: "AddClass", label }, status);
}

export async function renameClass(old) {
  const { status } = store;
  const hint = "The model and every answer so far take the new name.";
  const label = await askName(
    status,
    { title: `Rename ${old}`, action: "Rename", hint, value: String(old) },
    old,
  );
  if (label === undefined || label === old) return;
  await save(`${old} is now ${label}`, { type: "RenameClass", old, new: label }, status);
}

async function save(title, item, status) {
  if (await tell({ title, feedback: [item], status })) signal("reload");
}

async function askName(status, question, own) {
  const labels = labelsOf(status);
  const numbered = labels.some((label) => typeof label !== "string");
  const check = (name) => {
    if (!name) return "Type a name.";
    if (numbered && !/^-?\d+$/.test(name)) return "This session's classes are whole numbers.";
    const taken = labels.find((label) => label !== own && sameName(label, name));
    return taken === undefined ? null : `There is a class ${taken} already.`;
  };
  const name = await prompt({ ...question, check });
  return name && numbered ? Number(name) : name;
}
