name: test
on: push
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # Users get the official release. The built one serves hosts that cannot download it.
        pulumi: [official, built]
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-node@53b83947a5a98c8d113130e565377fae1a50d02f # v6.3.0
        with:
          node-version: 20
      - name: Download Pulumi and its plugins, and check them against their published checksums
        if: matrix.pulumi == 'official'
        run: |
          npm ci --ignore-scripts --no-audit --no-fund
          npx tsx test/support/download-pulumi.ts "$RUNNER_TEMP/pulumi"
          echo "OFFICIAL_PULUMI_DIR=$RUNNER_TEMP/pulumi" >>"$GITHUB_ENV"
      - name: Run the tests, as root for their namespaces
        run: sudo --preserve-env=OFFICIAL_PULUMI_DIR env "PATH=$PATH:$CONDA/bin" .ci/run
