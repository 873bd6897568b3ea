// The kill matrix in bins: a canvas with a pixel for each, and the figures of the bin under the cursor.

/** Reads well on both backgrounds. */
const MATRIX_COLOUR = "#2a9d80";

/** @param {Matrix} matrix */
function binsOf({ mutantsPerColumn, rows }) {
  let firstRequest = 0;
  return rows.map(([requests, kills]) => {
    const bins = kills.map((count, column) => {
      const firstMutant = column * mutantsPerColumn;
      const width = Math.min(mutantsPerColumn, mutants.length - firstMutant);
      return { firstRequest, requests, firstMutant, width, count, share: count / (requests * width) };
    });
    firstRequest += requests;
    return bins;
  });
}

/** Each operator that has mutants, with the columns' order: where its mutants start and end. */
function operatorRuns() {
  const byOperator = Map.groupBy(mutants, (mutant) => mutant.operator);
  let end = 0;
  const runs = operators.map((operator) => {
    return { operator, start: end, end: (end += byOperator.get(operator)?.length ?? 0) };
  });
  return runs.filter((run) => run.end > run.start);
}

/**
 * @param {string} noun
 * @param {number} first
 * @param {number} count
 */
const rangeOf = (noun, first, count) =>
  count === 1 ? `${noun} ${grouped(first + 1)}` : `${noun}s ${grouped(first + 1)}–${grouped(first + count)}`;

/** @param {ReturnType<typeof binsOf>} bins */
function drawBins(bins) {
  const canvas = Object.assign(document.createElement("canvas"), {
    width: bins[0].length,
    height: bins.length,
  });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const most = Math.max(...bins.flat().map((bin) => bin.share));
  context.fillStyle = MATRIX_COLOUR;
  bins.forEach((row, y) =>
    row.forEach(({ share }, x) => {
      // A single kill in a large bin must still show.
      context.globalAlpha = share > 0 ? 0.15 + 0.85 * Math.sqrt(share / most) : 0;
      context.fillRect(x, y, 1, 1);
    }),
  );
  return canvas;
}

function openMatrix() {
  if (!data.matrix || mutants.length === 0) return;
  const [bins, runs, frame, cursor] = [binsOf(data.matrix), operatorRuns(), byId("matrix"), make("i")];
  const [width, height] = [bins[0].length, bins.length];
  byId("matrix-card").hidden = false;
  styled(frame, "height", `${Math.min(24, height * 1.5)}rem`).append(drawBins(bins), cursor);
  for (const [family, own] of Map.groupBy(runs, (run) => run.operator.family)) {
    byId("bands").append(
      styled(make("span.cut", family), "flex-grow", own[own.length - 1].end - own[0].start),
    );
  }

  let [x, y] = [0, 0];
  const point = (/** @type {number} */ column, /** @type {number} */ row) => {
    [x, y] = [Math.max(0, Math.min(column, width - 1)), Math.max(0, Math.min(row, height - 1))];
    const bin = bins[y][x];
    const within = runs.filter((run) => run.end > bin.firstMutant && run.start < bin.firstMutant + bin.width);
    const names = within.map((run) => run.operator.name).join(", ");
    const requests = data.matrix?.names[y] ?? rangeOf("Request", bin.firstRequest, bin.requests);
    const sides = `${requests} against ${rangeOf("mutant", bin.firstMutant, bin.width)}`;
    byId("cell").textContent =
      `${sides} (${names}): ${counted(bin.count, "kill")} of ${grouped(bin.requests * bin.width)} possible`;
    const [across, down] = [100 / width, 100 / height];
    Object.assign(cursor.style, {
      left: `${x * across}%`,
      top: `${y * down}%`,
      width: `${across}%`,
      height: `${down}%`,
    });
  };
  frame.addEventListener("pointermove", ({ offsetX, offsetY }) => {
    point(
      Math.floor((offsetX / frame.clientWidth) * width),
      Math.floor((offsetY / frame.clientHeight) * height),
    );
  });
  frame.addEventListener("keydown", (event) => {
    /** @type {Record<string, number[] | undefined>} */
    const steps = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
    const step = steps[event.key];
    if (!step) return;
    event.preventDefault();
    point(x + step[0], y + step[1]);
  });
  point(0, 0);
}
