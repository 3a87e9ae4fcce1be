# scripts/package && docker build -f deploy/kubernetes/Dockerfile -t pinwatch .build/package
FROM debian:12-slim
COPY pinwatch_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/pinwatch_*.deb \
    && rm -rf /tmp/pinwatch_*.deb /var/lib/apt/lists/*
USER 65534
ENTRYPOINT ["pinwatch"]
