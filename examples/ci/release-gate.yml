# A GitHub Actions workflow that gates a pull request on its model's output.
# Copy it to .github/workflows/, and set the values under `env`.
name: Release gate
on: pull_request

permissions:
  contents: read
  pull-requests: write

env:
  MISHEARD: ./vendor/misheard # what pip installs: a folder, a wheel or a git URL
  STUDY: evaluation/study.yml
  OLD: production
  NEW: candidate
  TOLERANCE: "0.02"

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.14"}
      - name: Install
        run: pip install "$MISHEARD"
      - name: Build the warehouse
        id: build
        run: misheard run "$STUDY"
      - name: Gate
        run: |
          gate() { misheard check "$OLD" "$NEW" --tolerance "$TOLERANCE" --require watched "$@"; }
          gate --format markdown > gate.md || true
          gate --format junit > gate.xml || true
          cat gate.md >> "$GITHUB_STEP_SUMMARY"
          gate # fails the job unless the verdict is a pass
      - name: Comment
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        continue-on-error: true # a fork's token cannot comment; the job's summary has the same text
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.number }}
        run: gh pr comment "$PULL_REQUEST" --body-file gate.md --edit-last --create-if-none
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        with: {name: release-gate, path: gate.xml}
