export function getMedian(samples) {
  return samples.toSorted((a, b) => a - b)[Math.floor(samples.length / 2)];
}

export async function measureTime(action) {
  const startTime = performance.now();
  await action();
  return performance.now() - startTime;
}

export async function measureMedianTime(action, runCount = 5) {
  const samples = [];
  for (let runIndex = 0; runIndex < runCount; runIndex++) samples.push(await measureTime(() => action(runIndex)));
  return getMedian(samples);
}

/** Prints `value`, or its ratio to `baseline`. Sets the exit code to 1 if that result exceeds `limit`. */
export function reportResult({ name, value, baseline = undefined, unit = "ms", limit = undefined }) {
  const result = baseline === undefined ? value : value / baseline;
  const isMissed = limit !== undefined && !(result <= limit);
  const formatAmount = (number) => `${Number(number.toPrecision(3))} ${unit}`;
  const description =
    baseline === undefined
      ? formatAmount(value)
      : `${result.toPrecision(3)}× (${formatAmount(value)} against ${formatAmount(baseline)})`;
  console.log(
    `${isMissed ? "MISSED" : limit === undefined ? "      " : "ok    "}  ${name}: ${description}${limit === undefined ? "" : `, target ≤ ${limit}`}`,
  );
  if (isMissed) process.exitCode = 1;
}
