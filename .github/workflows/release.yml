name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # An old Ubuntu and a static C runtime let the programs run with nothing else installed.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu, program: gas }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, program: gas.exe, flags: -C target-feature=+crt-static }
          - { os: macos-latest, target: aarch64-apple-darwin, program: gas }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      PROGRAM: ${{ matrix.program }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --profile minimal --target "$TARGET"
      - run: cargo build --release --locked --bin gas --target "$TARGET"
      - name: Play the examples, and pack the program
        run: |
          mkdir "gas-$TARGET"
          cp "target/$TARGET/release/$PROGRAM" README.md LICENSE-* "gas-$TARGET"
          "gas-$TARGET/$PROGRAM" run examples/arpg examples/souls tests/check/runs
          tar -czf "gas-$TARGET.tar.gz" "gas-$TARGET"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: "*.tar.gz"

  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
