export interface Point {
  name: string;
  ratio: number;
  speed: number;
}

const [WIDTH, HEIGHT] = [720, 340];
const [LEFT, RIGHT, TOP, BOTTOM] = [64, WIDTH - 24, 44, HEIGHT - 52];
const [LANEPACK_COLOR, PEER_COLOR] = ['#c2410c', '#475569'];
const LINE_HEIGHT = 13;
const CHARACTER_WIDTH = 8;

interface Label {
  x: number;
  y: number;
  width: number;
}

const drawText = (x: number, y: number, content: string | number, attributes = 'text-anchor="middle"'): string =>
  `<text x="${x.toFixed()}" y="${y.toFixed()}" ${attributes}>${content}</text>`;

const drawGridLine = (x1: number, y1: number, x2: number, y2: number): string =>
  `<path d="M${x1.toFixed()} ${y1.toFixed()}L${x2.toFixed()} ${y2.toFixed()}" stroke="#e2e8f0"/>`;

/** Returns evenly spaced axis ticks from zero to just past `maximum`. */
function computeTicks(maximum: number): number[] {
  const step = [1, 2, 5, 10, 20, 50].find((size) => maximum / size <= 7) ?? 100;
  return Array.from({ length: Math.floor(maximum / step) + 2 }, (_, i) => i * step);
}

/** Returns the first position near (`x`, `y`) at which the label `name` overlaps none of `labels`. */
function positionLabel(name: string, x: number, y: number, labels: readonly Label[]): Label {
  const width = CHARACTER_WIDTH * name.length;
  const centered = [-10, 20, -24, 34].map((offset) => ({ x: Math.max(x, LEFT + width / 2), y: y + offset, width }));
  const beside = { x: x + 11 + width / 2, y: y + 4, width };
  const candidates = beside.x + width / 2 < WIDTH ? [beside, ...centered] : centered;
  const overlaps = (a: Label, b: Label) =>
    Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < LINE_HEIGHT;
  return candidates.find((label) => !labels.some((other) => overlaps(label, other))) ?? candidates[0];
}

const drawCircle = (x: number, y: number, attributes: string): string =>
  `<circle cx="${x.toFixed()}" cy="${y.toFixed()}" r="5" ${attributes}/>`;

/** Returns an SVG scatter plot of compression ratio against decompression throughput. */
export function drawChart(title: string, points: readonly Point[]): string {
  const speeds = computeTicks(1.15 * Math.max(...points.map(({ speed }) => speed)));
  const ratios = computeTicks(Math.max(...points.map(({ ratio }) => ratio)));
  const x = (speed: number) => LEFT + ((RIGHT - LEFT) * speed) / speeds[speeds.length - 1];
  const y = (ratio: number) => BOTTOM - ((BOTTOM - TOP) * ratio) / ratios[ratios.length - 1];
  // The circles count as labels, so that no text covers one.
  const labels: Label[] = points.map(({ speed, ratio }) => ({ x: x(speed), y: y(ratio) + 4, width: 10 }));
  const marks = points.flatMap(({ name, ratio, speed }) => {
    const attributes = name.startsWith('lanepack')
      ? `fill="${LANEPACK_COLOR}" font-weight="bold"`
      : `fill="${PEER_COLOR}"`;
    const label = positionLabel(name, x(speed), y(ratio), labels);
    labels.push(label);
    return [
      drawCircle(x(speed), y(ratio), attributes),
      drawText(label.x, label.y, name, `text-anchor="middle" ${attributes}`),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" width="${WIDTH}" font-family="sans-serif" font-size="13" fill="#1e293b">`,
    `<title>${title}</title>`,
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="#fff"/>`,
    drawText(WIDTH / 2, 24, title),
    ...speeds.flatMap((speed) => [
      drawGridLine(x(speed), TOP, x(speed), BOTTOM),
      drawText(x(speed), BOTTOM + 18, speed),
    ]),
    ...ratios.flatMap((ratio) => [
      drawGridLine(LEFT, y(ratio), RIGHT, y(ratio)),
      drawText(LEFT - 16, y(ratio) + 4, ratio),
    ]),
    drawText((LEFT + RIGHT) / 2, HEIGHT - 12, 'Decompression, GB/s (higher is faster)'),
    drawText(
      -(TOP + BOTTOM) / 2,
      22,
      'Compression ratio (higher is smaller)',
      'text-anchor="middle" transform="rotate(-90)"',
    ),

    ...marks,
    '</svg>\n',
  ].join('\n');
}
