# The service. Build it with `docker build --file Containerfile --tag toolgate .`
FROM rust:1.95-bookworm AS build
RUN rustup target add wasm32-unknown-unknown
WORKDIR /source
COPY . .
RUN cargo install --path host --locked --root /usr/local

FROM debian:bookworm-slim
# For a judge, a webhook or a database that speaks TLS.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --home-dir /var/lib/toolgate toolgate
COPY --from=build /usr/local/bin/toolgate /usr/local/bin/
USER toolgate
ENV TOOLGATE_HOME=/var/lib/toolgate TOOLGATE_LISTEN=0.0.0.0:7878
VOLUME /var/lib/toolgate
EXPOSE 7878
ENTRYPOINT ["toolgate"]
CMD ["serve"]
