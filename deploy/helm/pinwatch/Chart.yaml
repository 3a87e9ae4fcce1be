apiVersion: v2
name: pinwatch
description: Stops the certificate renewals that would lock out pinned apps, and watches what is served.
version: 0.3.0
appVersion: "0.3.0"
kubeVersion: ">=1.30.0-0"
