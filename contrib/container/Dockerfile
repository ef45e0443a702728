# One image for the hook, the CLI and lldpd, so that liblldpctl always matches the daemon.
# From the top of the source:
#
#   docker build -f contrib/container/Dockerfile -t localhost/unifabric:0.1.0 .

ARG BASE=docker.io/library/debian:12-slim

FROM $BASE AS build
WORKDIR /source
COPY . .
RUN contrib/install-deps build && apt-get install -y --no-install-recommends dpkg-dev
RUN ./autogen.sh \
 && ./configure --prefix=/usr/local --disable-opensm-plugin \
 && make -j"$(nproc)" install-strip DESTDIR=/image
# The packages that hold the libraries have other names in each release.
WORKDIR /depends
RUN mkdir debian && touch debian/control \
 && dpkg-shlibdeps -Tsubstvars /image/usr/local/bin/unifabric \
      /image/usr/local/sbin/unifabric-lldpd-hook /image/usr/local/libexec/unifabric/*

FROM $BASE
COPY --from=build /depends/substvars /tmp/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get satisfy -y --no-install-recommends \
      ca-certificates ibverbs-providers lldpd \
      "$(sed -n 's/^shlibs:Depends=//p' /tmp/substvars)" \
 && rm -rf /tmp/substvars /var/lib/apt/lists/*
COPY --from=build /image/usr/local/bin /usr/local/bin
COPY --from=build /image/usr/local/libexec /usr/local/libexec
COPY --from=build /image/usr/local/sbin /usr/local/sbin
COPY --from=build /image/usr/local/share/unifabric /usr/local/share/unifabric
COPY contrib/container/unifabric-lldpd /usr/local/sbin/
COPY LICENSE contrib/debian/copyright /usr/local/share/doc/unifabric/
USER 65532:65532
CMD ["unifabric-lldpd-hook"]
