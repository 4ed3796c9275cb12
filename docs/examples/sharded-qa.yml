# Runs a web suite in four shards and merges them into one report.
# Copy it to .github/workflows/, set the repository variable TAPPROOF_GIT_URL to tapproof's git URL,
# and change the step that serves the app.
name: QA

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  tapproof:
    runs-on: ubuntu-latest
    steps:
      - name: Build tapproof
        env:
          URL: ${{ vars.TAPPROOF_GIT_URL }}
        run: |
          rustup update stable
          cargo +stable install --locked --git "$URL" --root "$RUNNER_TEMP" tapproof
      - uses: actions/upload-artifact@v7
        with:
          name: tapproof
          path: ${{ runner.temp }}/bin/tapproof

  shard:
    needs: tapproof
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: tapproof
          path: ${{ runner.temp }}
      - uses: actions/cache@v5
        with:
          path: .tapproof/cache
          key: tapproof-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: tapproof-${{ matrix.shard }}-
      - name: Serve the app
        run: |
          npm ci
          npm start &
          curl --silent --output /dev/null --retry 60 --retry-delay 1 --retry-all-errors http://localhost:3000
      - name: Run this shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
          NOTES_PASSWORD: ${{ secrets.NOTES_PASSWORD }}
        run: |
          chmod +x "$RUNNER_TEMP/tapproof"
          "$RUNNER_TEMP/tapproof" qa run tests --shard "$SHARD" --workers 2 --cache .tapproof/cache --out shard
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard
          overwrite: true

  # Make this job the required check. It also fails when a shard left no report.
  report:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: tapproof
          path: ${{ runner.temp }}
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          path: shards
      - name: Merge the shards
        run: |
          chmod +x "$RUNNER_TEMP/tapproof"
          "$RUNNER_TEMP/tapproof" qa merge shards/* --out results
      - name: Show the report
        if: ${{ !cancelled() }}
        run: cat results/report.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: qa-report
          path: results
          overwrite: true
