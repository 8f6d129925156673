# Tests on the three systems, and builds what a release ships.
name: platforms

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - name: Test
        run: cargo test --locked
      - name: Build the command and the editor
        run: |
          cargo install --locked --path cli --root dist --target-dir target --no-track
          cargo install --locked --path editor --root dist --target-dir target --no-track
      - name: Build and test the C library
        run: |
          cmake -S bindings/c -B build/library
          cmake --build build/library --config Release
          cmake --install build/library --config Release --prefix "$PWD/dist"
          cmake -S bindings/c/examples -B build/examples -DCMAKE_PREFIX_PATH="$PWD/dist"
          cmake --build build/examples --config Release
          "$(find build/examples -type f \( -name stream -o -name stream.exe \))" graphs/worlds/island.world.json
      - uses: actions/upload-artifact@v4
        with:
          name: pcg-${{ matrix.system }}
          path: dist

  wheel:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --out wheels --manifest-path bindings/python/Cargo.toml
          manylinux: "2_28"
          rust-toolchain: "1.95"
      - run: pip install wheels/*.whl pytest ruff
      - run: pytest bindings/python/tests
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.system }}
          path: wheels

  web:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
        working-directory: bindings/web
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: rustup toolchain install 1.95 --profile minimal --target wasm32-unknown-unknown && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: npm ci && npm run build && cargo build --locked --package pcg-cli
      - run: CHROMIUM=$(command -v google-chrome) test/run ../../target/debug/pcg
      - run: npm pack
      - uses: actions/upload-artifact@v4
        with:
          name: web
          path: |
            bindings/web/*.tgz
            bindings/web/site
