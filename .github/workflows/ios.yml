name: iOS Simulator

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  simulator:
    runs-on: macos-26
    timeout-minutes: 45
    env:
      # The Homebrew tap offers only the newest release, which would change under the job.
      IDB_VERSION: 1.7.7
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6

      - name: Boot the newest iPhone
        run: |
          udid=$(xcrun simctl list devices available -j | jq -er '
            [.devices | to_entries | sort_by(.key)[] | select(.key | contains(".iOS-"))
              | .value[] | select(.name | startswith("iPhone"))] | last | .udid')
          echo "UDID=$udid" >> "$GITHUB_ENV"
          xcrun simctl boot "$udid"

      - name: Install idb_companion
        working-directory: ${{ runner.temp }}
        run: |
          asset="https://github.com/facebook/idb/releases/download/v$IDB_VERSION/idb-companion.macos-arm64.tar.gz"
          curl -fsSL -o idb.tar.gz "$asset"
          sum=$(curl -fsSL "$asset.sha256" | cut -d ' ' -f 1)
          echo "$sum  idb.tar.gz" | shasum -a 256 -c
          mkdir idb
          tar -xzf idb.tar.gz -C idb
          echo "$RUNNER_TEMP/idb" >> "$GITHUB_PATH"

      - name: Install tapproof
        run: |
          rustup toolchain install 1.100 --profile minimal
          cargo +1.100 install --locked --path crates/tapproof

      - name: Self-test on Settings
        run: |
          xcrun simctl bootstatus "$UDID"
          xcrun simctl launch "$UDID" com.apple.Preferences
          tapproof app doctor
          tapproof app attach "$UDID"
          tapproof app selftest

      - name: Run the Settings suite
        run: tapproof qa run crates/tapproof-ios/settings-suite/qa-suite.md --target "$UDID" --frozen --out "$RUNNER_TEMP/report"

      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: ios-report
          path: ${{ runner.temp }}/report
          if-no-files-found: ignore
