name: preview
on: pull_request
permissions: {}
concurrency:
  group: preview-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  # It runs the pull request's code, and so gets no secret and no token that can write.
  diff:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      report: ${{ steps.report.outputs.base64 }}
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          # The checkout is the merge commit, whose first parent is the base branch.
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-node@53b83947a5a98c8d113130e565377fae1a50d02f # v6.3.0
        with:
          node-version: 20
      - name: Install
        run: npm ci --ignore-scripts
      - name: Compare with the base branch
        run: npm run --silent lab -- diff "$(git rev-parse --short HEAD^1)" --all --markdown >"$RUNNER_TEMP/report.md"
      - name: Write the job summary
        id: report
        if: ${{ !cancelled() }}
        run: |
          report=$RUNNER_TEMP/report.md
          [ -s "$report" ] || echo '**The preview failed.** The log of its run says why.' >"$report"
          cat "$report" >>"$GITHUB_STEP_SUMMARY"
          echo "base64=$(base64 -w0 "$report")" >>"$GITHUB_OUTPUT"

  # It can write, and so runs none of the pull request's code.
  comment:
    needs: diff
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - name: Keep one comment up to date
        env:
          TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
          BASE: ${{ github.base_ref }}
          REPORT: ${{ needs.diff.outputs.report }}
        run: |
          set -o pipefail
          cd "$RUNNER_TEMP"
          api=$GITHUB_API_URL/repos/$GITHUB_REPOSITORY/issues
          call() { curl -sS -H @<(echo "Authorization: Bearer $TOKEN") "$@"; }
          marker='<!-- okd-lab preview -->'
          {
            printf '%s\n\n' "$marker"
            if [ -n "$REPORT" ]; then base64 -d <<<"$REPORT"; else echo '**The preview failed.**'; fi
            printf '\nFor %s merged into <code>%s</code>, from [this run](%s).\n' "$COMMIT" "${BASE//[^[:alnum:].\/-]/-}" \
              "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
          } | jq -Rs '{body: .}' >comment.json

          target=(-X POST "$api/$NUMBER/comments")
          for ((page = 1; ; page++)); do
            call --fail -o page.json "$api/$NUMBER/comments?per_page=100&page=$page"
            id=$(jq --arg marker "$marker" \
              'first(.[] | select(.user.login == "github-actions[bot]" and (.body | startswith($marker))) | .id)' page.json)
            if [ -n "$id" ]; then target=(-X PATCH "$api/comments/$id"); fi
            if [ -n "$id" ] || [ "$(jq length page.json)" -lt 100 ]; then break; fi
          done

          status=$(call -o answer.json -w '%{http_code}' --data-binary @comment.json "${target[@]}")
          case $status in
            2??) ;;
            403) echo '::notice::This token cannot comment, as on a fork. The preview is in the job summary.' ;;
            *) cat answer.json && exit 1 ;;
          esac

  # Opt-in, by setting the repository variable OKD_LAB_SHARED_STACK. It reads the team's state, so never for a fork.
  shared-state:
    if: vars.OKD_LAB_SHARED_STACK != '' && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-node@53b83947a5a98c8d113130e565377fae1a50d02f # v6.3.0
        with:
          node-version: 20
      - name: Install
        run: npm ci --ignore-scripts
      - name: Preview against the real state
        env:
          STACK: ${{ vars.OKD_LAB_SHARED_STACK }}
          PULUMI_BACKEND_URL: ${{ vars.PULUMI_BACKEND_URL }}
          PULUMI_CONFIG_PASSPHRASE: ${{ secrets.PULUMI_CONFIG_PASSPHRASE }}
          PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
          AWS_ACCESS_KEY_ID: ${{ secrets.AWS_ACCESS_KEY_ID }}
          AWS_SECRET_ACCESS_KEY: ${{ secrets.AWS_SECRET_ACCESS_KEY }}
        run: |
          set -o pipefail
          : "${PULUMI_BACKEND_URL:?Set this repository variable to the backend that holds the shared state.}"
          npm run --silent lab -- preview --stack "$STACK" --color=never 2>&1 | tee "$RUNNER_TEMP/preview.txt"
      - name: Write the job summary
        if: ${{ !cancelled() }}
        env:
          STATUS: ${{ job.status }}
        run: |
          {
            printf '### Against the shared state\n\n'
            if [ "$STATUS" != success ]; then printf '**The preview failed.**\n\n'; fi
            # Indented, it is a code block that no text can close.
            tail -c 900000 "$RUNNER_TEMP/preview.txt" | tr '\r' '\n' | sed 's/^/    /'
          } >>"$GITHUB_STEP_SUMMARY"
