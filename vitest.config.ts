import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const slowFiles: RegExp =
  /\/(faults\/(kill|io-error|model|busy-cluster)|upgrade\/states|component\/(image|jobs)|systems\/life-cycle|live\/dying-tools|setup\/(serve|server|neighbours)|sites\/(static|wordpress)|e2e\/install|servers\/faults)\./;

/** Vitest starts with the largest files, which would leave a short, slow one to run alone at the end. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const isSlow = (file: TestSpecification): number => Number(slowFiles.test(file.moduleId));
    return (await super.sort(files)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 300_000,
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
  },
});
