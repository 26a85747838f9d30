FROM golang:1.26 AS build
WORKDIR /src
COPY . .
ARG VERSION=dev
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /sendonce ./cmd/sendonce
# Go's own zone data can be a year old, and quiet hours would then be an hour out. This step comes last, so that no cache
# keeps it past a change of the source. zic also writes the zones' old names, which Debian packs apart.
RUN apt-get update && apt-get install -y --no-install-recommends tzdata && zic -d /zoneinfo /usr/share/zoneinfo/tzdata.zi

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /zoneinfo /usr/share/zoneinfo
COPY --from=build /sendonce /usr/local/bin/sendonce
ENV PATH=/usr/local/bin PORT=8080
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["sendonce"]
CMD ["serve"]
