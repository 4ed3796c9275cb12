name: Android emulator

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  emulator:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { api: 36, runtime: helper, suite: true }
          - { api: 36, runtime: stock, suite: true }
          # The oldest supported level. Its Settings app has other labels.
          - { api: 26, runtime: helper, suite: false }
    env:
      # Named, so that a helper that cannot start fails the job in place of falling back.
      TAPPROOF_ANDROID_RUNTIME: ${{ matrix.runtime }}
      SUITE: ${{ matrix.suite }}
    steps:
      - uses: actions/checkout@v6

      - name: Let the emulator use KVM
        run: sudo chmod 0666 /dev/kvm

      - name: Install tapproof
        run: |
          rustup toolchain install 1.100 --profile minimal
          cargo +1.100 install --locked --path crates/tapproof

      - name: Self-test, and run the Settings suite
        uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: ${{ matrix.api }}
          target: google_apis
          arch: x86_64
          profile: pixel_2
          # Each line runs in a shell of its own.
          script: |
            adb shell am start -W -a android.settings.SETTINGS
            tapproof app attach emulator-5554
            tapproof app selftest
            if "$SUITE"; then tapproof qa run crates/tapproof-android/settings-suite/qa-suite.md --target emulator-5554 --frozen --out "$RUNNER_TEMP/report"; fi

      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: android-report-${{ matrix.api }}-${{ matrix.runtime }}
          path: ${{ runner.temp }}/report
          if-no-files-found: ignore
