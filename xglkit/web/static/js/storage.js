// What this browser remembers, as an object of strings.

function open() {
  try {
    return localStorage;
  } catch {
    return {}; // a notebook's frame may be denied storage, and then remembers until it is reloaded
  }
}

export const storage = open();
