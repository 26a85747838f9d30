FROM golang:1.26 AS build
WORKDIR /src
COPY . .
ARG VERSION=dev
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /sendonce ./cmd/sendonce

# The binary carries its own time zones, so it needs nothing but root certificates.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /sendonce /usr/local/bin/sendonce
ENV PATH=/usr/local/bin PORT=8080
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["sendonce"]
CMD ["serve"]
