# From the repository's root: docker build -f deploy/kubernetes/Dockerfile -t pinwatch:0.3.0 .
ARG BUILD_IMAGE=swift:6.3-bookworm
ARG BASE_IMAGE=debian:12-slim

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY . .
RUN scripts/package

FROM ${BASE_IMAGE}
COPY --from=build /source/.build/package/pinwatch_*.deb /tmp/
RUN apt-get update && apt-get install -y --no-install-recommends /tmp/pinwatch_*.deb \
    && rm -rf /tmp/pinwatch_*.deb /var/lib/apt/lists/*
USER 65534
ENTRYPOINT ["pinwatch"]
