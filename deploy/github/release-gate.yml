# Judges the pins in an app's source against its last release and the chain that its server sends.
# It expects a copy of the pinwatch repository in .github/actions/pinwatch. The repository variables PINWATCH_URL and
# PINWATCH_SHA256 tell where you keep the tarball, and its checksum.
name: Release gate
on: pull_request
permissions:
  contents: read
  security-events: write
jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with: { submodules: true }
      - id: pinwatch
        uses: ./.github/actions/pinwatch
        with:
          tarball: ${{ vars.PINWATCH_URL }}
          sha256: ${{ vars.PINWATCH_SHA256 }}
          gate: release
          app: app/src
          # `pinwatch inspect --save` writes this file from the released package.
          previous: pins/released.json
          chain: tls/fullchain.pem
      - if: ${{ !cancelled() && steps.pinwatch.outputs.sarif-file }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.pinwatch.outputs.sarif-file }}
          category: pinwatch-release
