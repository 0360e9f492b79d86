# From the repository's root:
#   docker build -f packaging/Dockerfile -t cleave .
#   docker run -p 8000:8000 -v cleave:/var/lib/cleave -v "$PWD/keys:/etc/cleave/keys:ro" cleave
FROM debian:12-slim AS build
RUN apt-get update && apt-get install -y --no-install-recommends make
COPY . /src
RUN make -C /src deb

FROM debian:12-slim
COPY --from=build /src/build/cleave_*.deb /tmp/
RUN useradd --system --uid 999 --user-group --home-dir /var/lib/cleave cleave \
    && apt-get update \
    && apt-get install -y --no-install-recommends /tmp/cleave_*.deb \
    && rm -rf /tmp/cleave_*.deb /var/lib/apt/lists/*
USER 999
WORKDIR /var/lib/cleave
VOLUME /var/lib/cleave
EXPOSE 8000
ENTRYPOINT ["cleave"]
CMD ["serve", "--data", "data", "--shards", "4", "--listen", "0.0.0.0:8000", "--keys", "/etc/cleave/keys"]
