import { expect } from "vitest";

export const succeeded = ({ outcome }) => /^(accepted|rolled-back|already-live)$/.test(outcome);

const isSwitch = ({ event, outcome }) => event === "result" && /^(accepted|rolled-back)$/.test(outcome);
const changesNothing = /^(already-live|done|refused|blocked|busy|invalid|failed)$/;

/**
 * Holds what a job reported against what `happened` on each server meanwhile: the release that was live before, the
 * journal's new records, and the generation in the end. runbook.md, "Outcomes", says which outcomes change the site.
 */
export function expectTrue({ id, name, result }, happened, wasCut) {
  const { outcome, servers: rows = [] } = result;
  const about = `${name}\n${result.stderr}`;
  const isOwn = (record) => (id ? record.command === "publish" && record.pipeline_id === id : record.reason === name);
  const servers = happened.map(({ liveBefore, records, generation }) => {
    const lives = [liveBefore, ...records.map(({ after }) => after.live)];
    const moves = records.filter((record, index) => isSwitch(record) && lives[index] !== lives[index + 1]);
    return {
      lives,
      generation,
      wasMoved: moves.some(isOwn),
      wasOvertaken: records.some((r) => isSwitch(r) && !isOwn(r)),
    };
  });
  const wasAnyMoved = servers.some(({ wasMoved }) => wasMoved);

  // Nothing is wrong with the servers, the hooks or the releases, however much the site writes.
  const usual = id ? ["accepted", "stale-rejected"] : ["rolled-back", "refused"];
  expect([...usual, "already-live", "partial", ...(wasCut ? ["failed", "unknown"] : [])], about).toContain(outcome);
  expect(result.cause, about).not.toBe("damaged");

  if (changesNothing.test(outcome)) expect(wasAnyMoved, about).toBe(false);
  if (wasAnyMoved) expect(result.message, about).not.toContain("The site did not change");
  if (outcome === "accepted") expect(wasAnyMoved, about).toBe(true);
  if (outcome === "stale-rejected") {
    expect(Math.max(...servers.map(({ generation }) => generation)), about).toBeGreaterThanOrEqual(id);
  }
  // A server that a later decision reached meanwhile is left to that one.
  for (const { lives, generation, wasOvertaken } of succeeded(result) ? servers : []) {
    expect(lives.includes(result.release) || wasOvertaken || generation > id, about).toBe(true);
  }
  for (const [index, row] of rows.entries()) {
    const { lives, wasMoved } = servers[index];
    if (row.live) expect(lives, about).toContain(row.live);
    if (row.outcome === "accepted") expect(wasMoved, about).toBe(true);
    if (changesNothing.test(row.outcome) || row.outcome === "stale-rejected") expect(wasMoved, about).toBe(false);
  }
}

/** No older pipeline replaces a newer one, and `current` led to nothing but what the journal says, in that order. */
export function expectInOrder(journal, seenLive) {
  const states = journal.filter(({ event }) => event === "result");
  for (const [index, record] of states.entries()) {
    const before = states[index - 1]?.after ?? { generation: 0, live: record.after.live };
    const about = JSON.stringify(record);
    expect(record.after.generation, about).toBeGreaterThanOrEqual(before.generation);
    if (record.outcome === "accepted") expect(record.pipeline_id, about).toBeGreaterThan(before.generation);
    if (!isSwitch(record)) expect(record.after.live, about).toBe(before.live);
  }
  const unexplained = [...seenLive];
  for (const { after } of states) if (after.live === unexplained[0]) unexplained.shift();
  expect(unexplained, "releases that were live, though the journal does not say so").toEqual([]);
}
