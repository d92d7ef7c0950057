# From the root of the checkout: docker build -f manifests/image/Dockerfile -t rollscale:0.1.0 .
FROM debian:12 AS build
COPY . /source
RUN /source/scripts/build && /source/scripts/image-root /source/build/rollscale /image

FROM scratch
COPY --from=build /image /
USER 65532:65532
ENTRYPOINT ["/usr/bin/rollscale"]
