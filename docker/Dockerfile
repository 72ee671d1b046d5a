# From the root of the project: docker build -f docker/Dockerfile -t relocd .
ARG BASE=debian:trixie-slim
ARG MICROMAMBA=mambaorg/micromamba:2

# No stable Debian release has GCC 16, so it comes from conda-forge. Its specs file would add a
# library search path in /opt/gcc to the program.
FROM ${MICROMAMBA} AS compiler
USER root
RUN micromamba create --yes --quiet --prefix /opt/gcc --channel conda-forge gcc=16 \
    && rm /opt/gcc/lib/gcc/*/*/specs

FROM ${BASE} AS build
RUN apt-get update && apt-get install -y --no-install-recommends \
        make binutils libc6-dev libmicrohttpd-dev libuv1-dev libcjson-dev libsqlite3-dev \
        libpq-dev libpng-dev libjpeg-dev libyaml-dev
COPY --from=compiler /opt/gcc /opt/gcc
WORKDIR /source
COPY . .
RUN make build/relocd CC='/opt/gcc/bin/gcc --sysroot=/' CFLAGS=-O2 LDFLAGS=-s

FROM ${BASE}
RUN apt-get update && apt-get install -y --no-install-recommends \
        libmicrohttpd12t64 libuv1t64 libcjson1 libsqlite3-0 libpq5 libpng16-16t64 \
        libjpeg62-turbo libyaml-0-2 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data --shell /usr/sbin/nologin relocd \
    && install -d -o relocd -g relocd -m 700 /data
COPY --from=build /source/build/relocd /usr/local/bin/relocd

# Numeric, so that Kubernetes can tell that it is not root.
USER 10001:10001
ENV RELOCD_HOST=0.0.0.0 RELOCD_DATA=/data
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["relocd", "--check-health"]
ENTRYPOINT ["relocd"]
