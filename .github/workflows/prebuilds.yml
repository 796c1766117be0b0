# Builds and tests a binary for each platform, and packs them all into one tarball.
name: prebuilds

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

env:
  # With no install script there is no build/ directory, so the tests load the prebuild.
  BUILD_AND_TEST: npm ci --ignore-scripts && npm run prebuild -- host && npm test

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
        image: [trixie, alpine]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
      # Not as the job's container: actions cannot run in Alpine on arm64.
      - name: Build and test
        run: >-
          docker run --rm --volume "$PWD:/lanepack" --workdir /lanepack node:26-${{ matrix.image }}
          sh -c "if [ -f /etc/alpine-release ]; then apk add g++ make python3; fi && $BUILD_AND_TEST"
      - name: Test on glibc 2.28
        if: matrix.image == 'trixie'
        # With the image's own Node, which is built for glibc 2.28.
        run: |
          docker cp "$(docker create node:26-trixie):/usr/local" "$RUNNER_TEMP/node"
          docker run --rm --volume "$PWD:/lanepack" --volume "$RUNNER_TEMP/node:/usr/local" --workdir /lanepack \
            almalinux:8 sh -c 'dnf --assumeyes install libatomic && npm test'
      - uses: actions/upload-artifact@v7
        with:
          name: prebuild-${{ matrix.runner }}-${{ matrix.image }}
          path: prebuilds

  desktop:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - name: Build and test
        shell: bash
        run: eval "$BUILD_AND_TEST"
      - uses: actions/upload-artifact@v7
        with:
          name: prebuild-${{ matrix.runner }}
          path: prebuilds

  wasm:
    runs-on: ubuntu-24.04
    container: node:26-bookworm
    steps:
      - uses: actions/checkout@v7
      - run: bash .ci/wasm-toolchain && npm run build:wasm
      - uses: actions/upload-artifact@v7
        with:
          name: prebuild-wasm
          path: prebuilds

  tarball:
    needs: [linux, desktop, wasm]
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      # After the checkout, so that the binaries are newer than the sources and are not built again.
      - uses: actions/download-artifact@v8
        with:
          pattern: prebuild-*
          path: prebuilds
          merge-multiple: true
      - run: npm ci --ignore-scripts && npm run test:package && npm pack
      - uses: actions/upload-artifact@v7
        with:
          name: tarball
          path: lanepack-*.tgz
