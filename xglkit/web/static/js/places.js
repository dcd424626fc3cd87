// The places of the workbench, and which of them the address names.

export const PLACES = {
  page: { title: "One page", key: "t" },
  case: { title: "One case", key: "c" },
  overview: { title: "Model overview", key: "o" },
  debug: { title: "Debug", key: "b" },
  search: { title: "Search", key: "/" },
  quality: { title: "Quality", key: "q" },
  history: { title: "History", key: "h" },
  export: { title: "Export", key: "e" },
};

/** The entry of PLACES that the address lies in. */
export function place() {
  const [name] = location.hash.slice(1).split("/");
  return name === "region" ? "overview" : Object.hasOwn(PLACES, name) ? name : "case";
}
