import { toXml } from "../../provider/libvirt/xml";
import { duration, kindOf, label, type Step, type Timeline } from "./steps";

const [LEFT, WIDTH, TOP, ROW] = [190, 640, 52, 18];
const COLOURS = { failed: "#b3261e", critical: "#d97706", other: "#7c93ad" };

/** One bar for each step. Steps of under a second show only on the critical path. */
export function timelineSvg({ steps: all }: Timeline): string {
  const steps = all.filter(({ start, end, critical, failed }) => end > start || critical || failed);
  const total = Math.max(1, ...steps.map(({ end }) => end));
  const x = (seconds: number): number => Math.round(LEFT + (seconds / total) * WIDTH);
  const height = TOP + steps.length * ROW + 10;
  const every = [1, 5, 10, 30, 60, 120, 300, 600].find((seconds) => total / seconds <= 10) ?? 1800;
  const ticks = Array.from({ length: Math.floor(total / every) + 1 }, (_, index) => index * every);
  const row = (step: Step, index: number): Parameters<typeof toXml>[0] => {
    const { start, end, failed, critical } = step;
    const y = TOP + index * ROW;
    const $fill = COLOURS[kindOf(step)];
    return {
      "$font-weight": critical ? "bold" : undefined,
      rect: { $x: x(start), $y: y, $width: Math.max(x(end) - x(start), 2), $height: ROW - 5, $fill },
      text: [
        { $x: LEFT - 8, $y: y + 11, "$text-anchor": "end", "#text": label(step) },
        { $x: x(end) + 6, $y: y + 11, "#text": duration(end - start) + (failed ? ", failed" : "") },
      ],
    };
  };
  return toXml({
    svg: {
      $xmlns: "http://www.w3.org/2000/svg",
      $viewBox: `0 0 ${LEFT + WIDTH + 100} ${height}`,
      "$font-family": "sans-serif",
      "$font-size": 12,
      rect: { $width: "100%", $height: "100%", $fill: "white" },
      line: ticks.map((at) => ({ $x1: x(at), $x2: x(at), $y1: TOP - 6, $y2: height, $stroke: "#e3e3e3" })),
      text: [
        { $x: LEFT, $y: 18, "#text": `An up of ${duration(total)}. The critical path is orange and bold.` },
        ...ticks.map((at) => ({ $x: x(at), $y: TOP - 10, "$text-anchor": "middle", "#text": duration(at) })),
      ],
      g: steps.map(row),
    },
  });
}
