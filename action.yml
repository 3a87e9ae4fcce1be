name: pinwatch
description: Stop a certificate chain or an app release that would lock users out through certificate pinning.
branding: { icon: lock, color: blue }

inputs:
  gate:
    description: "`chain` judges a candidate chain with `pinwatch gate`. `release` judges a new build of an app."
    default: chain
  chain:
    description: The candidate chain. For a release, the chains that are served, one on each line.
  key:
    description: For a chain, the file of its private key.
  replaces:
    description: For a chain, the chain in use.
  hosts:
    description: For a chain, the hosts to judge, one on each line. By default, every pinned host that it covers.
  app:
    description: For a chain, apps' packages, pin files or source trees, one on each line. For a release, the new build.
  previous:
    description: For a release, the build before it.
  config:
    description: The config file. By default, pinwatch looks in its usual places.
  ca-file:
    description: Roots to trust instead of the system's, one file on each line.
  devices:
    description: Versions of Android and iOS to judge on, such as `android-9..`, one on each line.
  fail-on:
    description: "`warning` or `critical`. By default, `critical` for a chain and `warning` for a release."
  sarif-file:
    description: Where to write the findings.
    default: pinwatch.sarif
  tarball:
    description: The path or the URL of a pinwatch tarball. Without one, `pinwatch` must be on the PATH.
  sha256:
    description: The tarball's SHA-256, in hex. A URL needs it.

outputs:
  exit-code:
    description: 0 passed, 1 a warning or an unknown verdict, 2 critical, 3 could not do the job.
    value: ${{ steps.gate.outputs.exit-code }}
  sarif-file:
    description: The SARIF file, also when the gate has failed. Empty if pinwatch wrote none.
    value: ${{ steps.gate.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - id: gate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/deploy/github/run-gate"
      env:
        INPUT_GATE: ${{ inputs.gate }}
        INPUT_CHAIN: ${{ inputs.chain }}
        INPUT_KEY: ${{ inputs.key }}
        INPUT_REPLACES: ${{ inputs.replaces }}
        INPUT_HOSTS: ${{ inputs.hosts }}
        INPUT_APP: ${{ inputs.app }}
        INPUT_PREVIOUS: ${{ inputs.previous }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_CA_FILE: ${{ inputs.ca-file }}
        INPUT_DEVICES: ${{ inputs.devices }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_TARBALL: ${{ inputs.tarball }}
        INPUT_SHA256: ${{ inputs.sha256 }}
