# For a tag such as v0.3.0, it builds the packages and makes a release with them.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    # A newer base would raise the oldest glibc that the program runs on.
    container: swift:6.3-bookworm
    steps:
      - uses: actions/checkout@v5
      - run: scripts/package
      - name: The tag is the program's version
        run: test "$(.build/release/pinwatch --version)" = "pinwatch ${GITHUB_REF_NAME#v}"
      - run: cp -r .build/package packages
      - uses: actions/upload-artifact@v4
        with: { name: packages, path: packages, if-no-files-found: error }

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with: { name: packages }
      - run: gh release create "$GITHUB_REF_NAME" --notes "CHANGELOG.md has the steps of an upgrade." ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
