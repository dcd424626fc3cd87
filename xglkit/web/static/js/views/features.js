// Drawing a case's features, each marked with its weight: words, columns, patches and bars.

import { h } from "../dom.js";

const SVG = "http://www.w3.org/2000/svg";

export function content(shown) {
  const { passages, cells, columns, patches, unused } = shown;
  const weigh = weigher(shown);
  const passage = ([name, pieces]) => {
    const words = pieces.map(([text, feature]) =>
      feature ? weigh(h("span", text), feature) : text,
    );
    const isEmpty = !pieces.some(([text]) => text);
    return h("div", h("small", name), h("p.passage", isEmpty ? h("i.muted", "Empty") : words));
  };
  const field = ([name, value]) => {
    const parts = [h("small", name), h("span", value)];
    return columns.includes(name)
      ? weigh(h("button.field", parts), name)
      : h("div.field.stack", parts);
  };
  return [
    patches && picture(shown, weigh),
    passages.map(passage),
    cells.length > 0 && h("div.fields", cells.map(field)),
    unused.length > 0 &&
      h("details", h("summary", "Columns left out"), h("div.fields", unused.map(field))),
  ];
}

export function bars(shown, against) {
  const weigh = weigher(shown);
  const bar = ({ feature, weight, description }) => {
    const patch = () =>
      [...document.querySelectorAll(".picture path")].find(
        (each) => each.dataset.feature === feature,
      );
    const light = (lit) => () => patch()?.classList.toggle("lit", lit);
    const attributes = {
      "aria-label": `${description}: ${weight > 0 ? "for" : "against"} ${shown.prediction}`,
      title: `Weight ${weight.toFixed(3)}`,
      onmouseenter: light(true),
      onfocus: light(true),
      onmouseleave: light(false),
      onblur: light(false),
    };
    return weigh(
      h("button.bar", attributes, h("span", description), h("div.track", h("div"))),
      feature,
    );
  };
  const { weights } = shown.explanation;
  const axis = h(
    "div.axis",
    h("div", h("small", `← ${against}`), h("small", `${shown.prediction} →`)),
  );
  return weights.length > 0 && h("div.stack.tight", axis, weights.map(bar));
}

/** Return a function that ties an element to a feature, and shades it by the feature's weight. */
function weigher({ explanation }) {
  const weights = new Map(explanation?.weights.map(({ feature, weight }) => [feature, weight]));
  const largest = Math.max(...[...weights.values()].map(Math.abs));
  return (element, feature) => {
    element.dataset.feature = feature;
    if (weights.has(feature)) {
      element.classList.add(weights.get(feature) > 0 ? "for" : "against");
      element.style.setProperty("--strength", Math.abs(weights.get(feature)) / largest);
    }
    return element;
  };
}

function picture({ row, cells, patches: { segments, features } }, weigh) {
  const [width, height] = [segments[0].length, segments.length];
  // A patch may have any shape, so it is drawn as the runs of pixels that it has in each line.
  const outlines = features.map(() => "");
  segments.forEach((line, y) => {
    for (let start = 0, x = 1; x <= width; x++) {
      if (line[x] === line[start]) continue;
      outlines[line[start]] += `M${start} ${y}H${x}v1H${start}z`;
      start = x;
    }
  });
  const overlay = document.createElementNS(SVG, "svg");
  overlay.setAttribute("viewBox", `0 0 ${width} ${height}`);
  features.forEach((feature, i) => {
    const path = overlay.appendChild(document.createElementNS(SVG, "path"));
    weigh(path, feature).setAttribute("d", outlines[i]);
  });
  const frame = h(
    "div.picture",
    h("img", { src: `api/rows/${row}/image?size=800`, alt: cells[0][1] }),
    overlay,
  );
  frame.style.aspectRatio = `${width} / ${height}`;
  return frame;
}
