type Failure = Mocha.Test | Mocha.Hook;

/** The suite and all the suites inside it. */
function suitesIn(suite: Mocha.Suite): Mocha.Suite[] {
  return [suite, ...suite.suites.flatMap(suitesIn)];
}

/** The test or hook that has failed in this suite or in one inside it. */
function failureIn(suite: Mocha.Suite): Failure | undefined {
  const runnables = suitesIn(suite).flatMap((each): Failure[] => [
    ...each.tests,
    ...["beforeAll", "beforeEach", "afterEach"].flatMap((kind) => each.getHooks(kind)),
  ]);
  return runnables.find(({ state }) => state === "failed");
}

function skipStepsAfterFailure(scenario: Mocha.Suite): void {
  const failure = failureIn(scenario);
  if (!failure) return;
  for (const suite of suitesIn(scenario)) {
    for (const step of suite.tests) {
      if (step.state || step.pending) continue;
      step.pending = true;
      step.title += ` (skipped after the failure of: ${failure.title})`;
    }
    // A pending suite runs no hooks. The suites around the failure have begun, and must still clean up.
    if (!failureIn(suite)) suite.pending = true;
  }
}

/**
 * A suite whose tests are steps, each of which needs the ones before it. After the first failure the other steps are
 * reported as skipped. Mocha's own `bail` does not do that: it drops them unreported, and at a failure in any suite.
 *
 * Mocha runs a suite's own tests before its inner suites, so a step that follows an inner suite must be in one too.
 */
export function scenario(title: string, body: (this: Mocha.Suite) => void): void {
  describe(`scenario: ${title}`, function () {
    const check = () => skipStepsAfterFailure(this);
    afterEach(check);
    body.call(this);
    // When the `before` of an inner suite fails, no `afterEach` follows.
    for (const inner of this.suites.flatMap(suitesIn)) inner.afterAll(check);
  });
}
