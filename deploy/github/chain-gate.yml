# Judges a new certificate chain against the releases in pinwatch.yaml before it is merged.
# It expects a copy of the pinwatch repository in .github/actions/pinwatch, and the tarball in tools/.
name: Certificate gate
on:
  pull_request:
    paths: [tls/**, pinwatch.yaml]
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
          tarball: tools/pinwatch-0.3.0-linux-amd64.tar.gz
          chain: tls/fullchain.pem
      - if: ${{ !cancelled() && steps.pinwatch.outputs.sarif-file }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.pinwatch.outputs.sarif-file }}
          category: pinwatch-chain
