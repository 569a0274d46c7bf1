// The pages load dygraphs as a classic script, which makes it a global. Its published types leave
// out the plugins and plotters.
import type Graph from "dygraphs";
import type { dygraphs } from "dygraphs";

declare global {
  const Dygraph: typeof Graph & {
    PLUGINS: unknown[];
    Plugins: Record<string, unknown>;
    Plotters: { linePlotter(call: PlotterCall): void };
  };
  type Dygraph = Graph;
  type DygraphOptions = dygraphs.Options;
  interface PlotterCall {
    dygraph: Graph;
    setName: string;
    color: string;
    drawingContext: CanvasRenderingContext2D;
    points: { canvasx: number; canvasy: number; yval: number | null }[];
  }
}
