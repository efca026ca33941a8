name: overnight

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
    inputs:
      time:
        description: How long each shard fuzzes. A job may last six hours.
        default: 4h

permissions:
  contents: read

concurrency:
  group: overnight

jobs:
  fuzz:
    runs-on: ubuntu-latest
    timeout-minutes: 355
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - run: cargo install cargo-fuzz --locked
      - name: Restore the corpus
        uses: actions/cache/restore@v5
        with:
          path: fuzz/grown
          key: corpus-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: |
            corpus-${{ matrix.shard }}-
            corpus-
      - name: Fuzz
        env:
          TIME: ${{ inputs.time || '4h' }}
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: cargo run --release --locked -- fuzz --time "$TIME" --shard "$SHARD" --seed "$GITHUB_RUN_NUMBER"
      - name: Keep the corpus
        if: ${{ !cancelled() }}
        uses: actions/cache/save@v5
        with:
          path: fuzz/grown
          key: corpus-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Upload the findings
        if: ${{ always() }}
        uses: actions/upload-artifact@v6
        with:
          name: findings-${{ matrix.shard }}
          path: gas-findings
          if-no-files-found: ignore
