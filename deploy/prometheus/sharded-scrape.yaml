# Probes through the stateless replicas of the Helm chart, installed as `pinwatch`. A hash of the target picks one of
# the three, so that each keeps its own share of the chains in memory.
scrape_configs:
  - job_name: pinwatch
    metrics_path: /probe
    scrape_interval: 2m
    scrape_timeout: 15s
    authorization: { credentials_file: /etc/prometheus/pinwatch-token }
    static_configs:
      - targets: ["api.example.com:443"]
    relabel_configs:
      - { source_labels: [__address__], target_label: __param_target }
      - { source_labels: [__address__], target_label: instance }
      - { source_labels: [__address__], target_label: __tmp_shard, action: hashmod, modulus: 3 }
      - { source_labels: [__tmp_shard], target_label: __address__, replacement: "pinwatch-replica-${1}.pinwatch-replica:7469" }
