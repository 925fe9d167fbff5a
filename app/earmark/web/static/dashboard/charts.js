// Charts over the turns of a conversation. Each comes with its numbers as a table.

import { h, svg } from "../shared/dom.js";
import { number, percent } from "../shared/words.js";
import { table } from "./parts.js";

const SERIES_COLOURS = 5;
const MOST_LABELS = 15;

/** One line per `{name, values}`, of shares from 0 to 1. */
export function lineChart(title, series) {
  const count = series[0].values.length;
  const x = (at) => (100 * (at + 0.5)) / count;
  const marks = series.map(({ name, values }, index) => {
    const points = values.map((value, at) => [`${x(at)}%`, `${100 * (1 - value)}%`]);
    return svg(
      "g",
      { class: `series-${index % SERIES_COLOURS}` },
      points
        .slice(1)
        .map(([x2, y2], at) => svg("line", { x1: points[at][0], y1: points[at][1], x2, y2 })),
      points.map(([cx, cy], at) =>
        svg(
          "circle",
          { cx, cy, r: 3.5 },
          svg("title", {}, `${name}, turn ${at + 1}: ${percent(values[at], 1)}`),
        ),
      ),
    );
  });
  const legend =
    series.length > 1 &&
    h(
      "ul",
      { class: "row legend" },
      series.map(({ name }, index) => h("li", { class: `series-${index % SERIES_COLOURS}` }, name)),
    );
  return [
    legend,
    chart(title, series, 1, percent, marks),
    numbers(title, series, (value) => percent(value, 1)),
  ];
}

/** One column per turn, of counts. */
export function columnChart(title, name, values) {
  const top = roundedUp(Math.max(...values));
  const slot = 100 / values.length;
  const width = Math.min(0.7 * slot, 10);
  const marks = values.map((value, at) =>
    svg(
      "rect",
      {
        class: "series-0",
        x: `${slot * (at + 0.5) - width / 2}%`,
        y: `${100 * (1 - value / top)}%`,
        width: `${width}%`,
        height: `${(100 * value) / top}%`,
        rx: 2,
      },
      svg("title", {}, `Turn ${at + 1}: ${number(value)}`),
    ),
  );
  const series = [{ name, values }];
  const brief = new Intl.NumberFormat("en", { notation: "compact" }).format;
  return [chart(title, series, top, brief, marks), numbers(title, series, number)];
}

/** The axes. Lengths are percentages, so the chart stretches and its text does not. */
function chart(title, [{ values }], top, format, marks) {
  const levels = [0, 1, 2, 3, 4].map((step) => {
    const y = `${100 - 25 * step}%`;
    return [
      svg("line", { class: "grid", x1: 0, x2: "100%", y1: y, y2: y }),
      svg("text", { class: "level", x: -8, y, dy: "0.35em" }, format((top * step) / 4)),
    ];
  });
  const every = Math.ceil(values.length / MOST_LABELS);
  const turns = values.map(
    (_, at) =>
      at % every === 0 &&
      svg(
        "text",
        { x: `${(100 * (at + 0.5)) / values.length}%`, y: "100%", dy: "1.5em" },
        String(at + 1),
      ),
  );
  const axis = svg("text", { x: "50%", y: "100%", dy: "3em" }, "Turn");
  return h(
    "div",
    { class: "chart" },
    svg("svg", { role: "img", "aria-label": title }, levels, turns, axis, marks),
  );
}

function numbers(title, series, format) {
  const rows = series[0].values.map((_, at) => [
    String(at + 1),
    ...series.map(({ values }) => format(values[at])),
  ]);
  return h(
    "details",
    {},
    h("summary", {}, "Show the numbers"),
    table(title, ["Turn", ...series.map(({ name }) => name)], rows),
  );
}

/** A number at or above `value` whose quarters are round and whole. */
function roundedUp(value) {
  const quarter = Math.max(value / 4, 1);
  const step = Math.ceil(10 ** Math.floor(Math.log10(quarter)) / 2);
  return 4 * step * Math.ceil(quarter / step);
}
