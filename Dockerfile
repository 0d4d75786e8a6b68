FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /out/registryd ./cmd/registryd && mkdir /out/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/registryd /usr/local/bin/registryd
# A volume mounted here can hold the embedded database.
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
# With the variable empty, serve refuses to start until a database is named:
# a file that vanishes with the container would give the same IDs to other schemas.
# It also needs REGISTRYD_AUTH_FILE, or REGISTRYD_ALLOW_ANONYMOUS=true, since it listens beyond loopback.
ENV REGISTRYD_DATABASE="" REGISTRYD_LISTEN=0.0.0.0:8081
EXPOSE 8081
ENTRYPOINT ["registryd"]
CMD ["serve"]
