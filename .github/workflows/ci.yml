name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    # .ci/run installs Debian's Chromium and adb; Ubuntu has Chromium only as a snap. The init process reaps
    # the daemons and browsers that the tests kill.
    container:
      image: rust:1.100-bookworm
      options: --init --shm-size 1g
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
      - uses: mamba-org/setup-micromamba@v3
        with:
          environment-name: ci
          create-args: python=3.15
          init-shell: none
      - name: Install Maven 3.10 with Debian's older one
        run: |
          apt-get update --quiet
          apt-get install --yes --quiet maven
          mvn --batch-mode --quiet dependency:copy -Dartifact=org.apache.maven:apache-maven:3.10.3:tar.gz:bin -DoutputDirectory="$RUNNER_TEMP"
          tar -xzf "$RUNNER_TEMP"/apache-maven-*.tar.gz -C /opt
          echo /opt/apache-maven-3.10.3/bin >> "$GITHUB_PATH"
      - run: |
          git config --global --add safe.directory "$PWD"
          rustup component add clippy rustfmt
          micromamba run --name ci .ci/run

  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: |
          rustup toolchain install 1.100 --profile minimal
          cargo +1.100 install --locked cargo-deny
          cargo +1.100 deny check
