const LINE_PX = 1.5;

/**
 * Whether the trace turns about so often that it shows as a band.
 * @param {PlotterCall["points"]} samples
 */
function isBand(samples) {
  let turns = 0;
  let rise = 0;
  for (let i = 1; i < samples.length; ++i) {
    const next = samples[i].canvasy - samples[i - 1].canvasy;
    if (next * rise < -0.25) ++turns;
    rise = next;
  }
  const widthPx = (samples.at(-1)?.canvasx ?? 0) - (samples[0]?.canvasx ?? 0);
  return samples.length > widthPx && turns > widthPx / 10;
}

/**
 * Draws a band as one bar for each column of pixels, which is several times faster than stroking
 * its zigzag. Other traces are left to dygraphs.
 * @param {PlotterCall} call
 */
function drawTrace(call) {
  const { drawingContext: pen, points, color } = call;
  const samples = points.filter((point) => point.yval !== null);
  if (!isBand(samples)) return Dygraph.Plotters.linePlotter(call);

  const dashed = Boolean(call.dygraph.getOption("strokePattern", call.setName));
  const scale = devicePixelRatio;
  const columnOf = (/** @type {number} */ i) => Math.floor(samples[i].canvasx * scale) / scale;
  pen.fillStyle = color;
  // Gaps between dashes could hide a spike, so such a band is faint instead.
  pen.globalAlpha = dashed ? 0.55 : 1;
  let previous = NaN;
  for (let i = 0; i < samples.length;) {
    const left = columnOf(i);
    let top = previous;
    let bottom = previous;
    for (; i < samples.length && columnOf(i) === left; ++i) {
      previous = samples[i].canvasy;
      if (previous < top || Number.isNaN(top)) top = previous;
      if (previous > bottom || Number.isNaN(bottom)) bottom = previous;
    }
    const joins = i < samples.length && !Number.isNaN(previous);
    const width = joins ? columnOf(i) - left : 1 / scale;
    pen.fillRect(left, top - LINE_PX / 2, width, bottom - top + LINE_PX);
  }
  pen.globalAlpha = 1;
}

export const PEN = { plotter: drawTrace, strokeWidth: LINE_PX };
