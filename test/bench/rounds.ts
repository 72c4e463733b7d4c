/**
 * Gives `playRound(tools, run, play)`, which calls `play(tool)` for each tool that takes part in that run. The tools
 * take turns to go first.
 */
export function rounds(plan) {
  let round = 0;
  return async (tools, run, play) => {
    const playing = tools.filter((tool) => plan.takesPart(tool, run));
    for (const turn of playing.keys()) await play(playing[(round + turn) % playing.length]);
    round++;
  };
}
