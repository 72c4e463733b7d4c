/** CI runs every row of the slow trials. Elsewhere a few rows stand for the rest, so that the suite stays short. */
export const isWide = Boolean(process.env.CI);

/** All the names in CI, and else those that match. */
export const sampleOf = (names, few) => names.filter((name) => isWide || few.test(name));
