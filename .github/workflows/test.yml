name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: Test on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
          cache: npm
      - run: npm ci --ignore-scripts
      - run: npm test

  prebuilds:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
          cache: npm
      - uses: mlugg/setup-zig@v2
        with:
          version: 0.15.2
      - run: sudo apt-get update && sudo apt-get install --no-install-recommends g++-mingw-w64-x86-64-posix
      - run: npm ci --ignore-scripts
      - run: npm run prebuilds
      - uses: actions/upload-artifact@v4
        with:
          name: prebuilds
          path: poller-native/prebuilds

  # The binaries that users get come from other compilers than those above.
  prebuilt:
    name: Prebuilt addon on ${{ matrix.os }}
    needs: prebuilds
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 26
          cache: npm
      - uses: actions/download-artifact@v4
        with:
          name: prebuilds
          path: poller-native/prebuilds
      - run: npm ci --ignore-scripts
      - run: npm run build
      - run: npx ava "test/{poller,net,http}/*.test.js"
