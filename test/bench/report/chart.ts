import { number } from "./format.ts";

const [WIDTH, TOP, LABELS, BARS, STEP] = [720, 72, 150, 500, 26];

const PHASES = {
  coldPull: { title: "Pull the image", colour: "#afb8c1" },
  unzip: { title: "Unzip the artifact", colour: "#d4a72c" },
  script: { title: "Run the script", colour: "#1f6feb" },
};

/** A bar for each whole job on a cold runner, in its phases. */
export function chart(jobs) {
  const scale = BARS / Math.max(...jobs.map((job) => job.ms));
  const height = TOP + jobs.length * STEP + 10;
  const title = "From the click to the live site on a cold runner, in ms";
  const legend = Object.values(PHASES).map(
    ({ title, colour }, index) =>
      `<g transform="translate(${LABELS + index * 150} 40)"><rect width="12" height="12" fill="${colour}"/><text x="17" y="11">${title}</text></g>`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="sans-serif" font-size="12" fill="#24292f">
<title>${title}</title>
<rect width="100%" height="100%" fill="#fff"/>
<text x="16" y="24" font-size="15" font-weight="bold">${title}</text>
${[...legend, ...jobs.map((job, line) => bar(job, line, scale))].join("\n")}
</svg>\n`;
}

function bar(job, line, scale) {
  let end = 0;
  const phases = Object.entries(PHASES).map(([phase, { colour }]) => {
    const [x, width] = [end, Math.round(job[phase] * scale)];
    end += width;
    return `<rect x="${x}" width="${width}" height="18" fill="${colour}"/>`;
  });
  return `<g transform="translate(${LABELS} ${TOP + line * STEP})">
<text x="-6" y="13" text-anchor="end">${job.title.replaceAll("`", "")}</text>
${phases.join("")}
<text x="${end + 5}" y="13">${number(job.ms)}</text>
</g>`;
}
