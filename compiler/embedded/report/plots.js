// Axes, and the curves that are drawn on them.
"use strict";

/** @type {(range: Point, from: number, to: number) => (value: number) => number} */
function scale([low, high], from, to) {
  return (value) => from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);
}

/**
 * 1, 2 or 5 times a power of ten, that cuts a range into at most so many steps.
 * @type {(range: Point, most: number) => number}
 */
function roundStep([low, high], most) {
  const power = 10 ** Math.floor(Math.log10((high - low) / most));
  return high > low ? [1, 2, 5, 10].map((it) => it * power).find((step) => (high - low) / step <= most) : 1;
}

/** @type {(value: number) => number} */
function tidy(value) {
  return Number(value.toPrecision(14));
}

/** @type {(value: number) => string} */
function tickText(value) {
  const isLong = String(value).length > 7;
  return isLong && Math.abs(value) >= 1e7 ? Number(value.toPrecision(4)).toExponential() : String(value);
}

/**
 * A plot as wide as the page allows. `draw` is given the functions that place a value on each axis.
 * @type {(ranges: Point[], titles: string[],
 *     draw: (x: (value: number) => number, y: (value: number) => number) => Content) => SVGElement}
 */
function chart([xs, ys], titles, draw) {
  const width = Math.max(260, Math.min(680, main.clientWidth - 60));
  const [height, left, top] = [Math.max(220, width * 0.55), 62, 26];
  const [x, y] = [scale(xs, left + 8, width - 26), scale(ys, height - 48, top)];
  /** @type {(range: Point, most: number) => number[]} */
  const ticks = ([low, high], most) => {
    const step = roundStep([low, high], most);
    const first = Math.ceil(low / step);
    const all = range(0, most + 1).map((at) => tidy((first + at) * step)).filter((it) => it <= high);
    return high > low ? [...new Set(all)] : [low];
  };
  return svg(
      "svg", {
        class: "chart",
        width,
        height,
        viewBox: `0 0 ${width} ${height}`,
        role: "group",
        "aria-label": titles.join(" against ")
      },
      ticks(xs, Math.floor(width / 80))
          .map(
              (value) =>
                  [svg("path", {class: "rule", d: `M${x(value)} ${top}V${height - 36}`}),
                   svg("text", {class: "tick", x: x(value), y: height - 22, "text-anchor": "middle"},
                       tickText(value)),
  ]),
      ticks(ys, 6).map(
          (value) =>
              [svg("path", {class: "rule", d: `M${left - 4} ${y(value)}H${width - 18}`}),
               svg("text", {class: "tick", x: left - 8, y: y(value) + 4, "text-anchor": "end"},
                   tickText(value)),
  ]),
      svg("path", {class: "axis", d: `M${left} ${top - 6}V${height - 40}H${width - 18}`}),
      svg("text", {x: (width + left) / 2, y: height - 4, "text-anchor": "middle"}, titles[0]),
      svg("text", {x: 4, y: 12}, titles[1]), draw(x, y));
}

/** @type {(points: Point[], samples: Point[], x: Function, y: Function, r: number) => Content} */
function curveLine(points, samples, x, y, r) {
  return [
    svg("polyline", {points: samples.map((sample) => `${x(sample[0])},${y(sample[1])}`).join(" ")}),
    points.map((it) => svg("circle", {cx: x(it[0]), cy: y(it[1]), r}, svg("title", {}, it.join(", ")))),
  ];
}

/** @type {(points: number[][]) => Point[]} */
function extents(points) {
  return [0, 1].map((axis) => extent(points.map((point) => point[axis])));
}

/** @type {(points: Point[], samples: Point[]) => Content} */
function sparkline(points, samples) {
  const [xs, ys] = extents(samples);
  const line = curveLine(points, samples, scale(xs, 4, 146), scale(ys, 32, 4), 2);
  return svg("svg", {class: "chart", width: 150, height: 36, role: "img"}, line);
}

/** @type {(points: Point[], samples: Point[]) => Content} */
function curvePlot(points, samples) {
  const plot =
      chart(extents([...points, ...samples]), ["x", "y"], (x, y) => curveLine(points, samples, x, y, 4));
  const values = ["x", "y"].map(
      (name, axis) => html(
          "tr", {}, html("th", {}, name), points.map((point) => html("td", {class: "number"}, point[axis]))));
  return [pane(plot), pane(html("table", {class: "points"}, values))];
}
