#!/bin/sh
# Builds docker/Dockerfile with buildah and checks the running image. A minimal Debian 13 from
# mmdebstrap and the host's micromamba replace the base images, so no image registry is needed.
#
#   docker/test.sh WORK_DIR
set -eu

work=$1
port=${PORT:-18080}
export BUILDAH_ISOLATION=chroot BUILDAH_FORMAT=docker

buildah() {
    command buildah --storage-driver vfs --root "$work/storage" --runroot "$work/run" "$@"
}

create_base_image() {
    mmdebstrap --quiet --variant=minbase trixie "$work/base.tar"
    container=$(buildah from scratch)
    buildah add --quiet "$container" "$work/base.tar" /
    buildah commit --quiet --rm "$container" base
    rm "$work/base.tar"
}

create_micromamba_image() {
    certificates=/etc/ssl/certs/ca-certificates.crt
    container=$(buildah from --pull-never base)
    buildah copy --quiet "$container" "$micromamba" /usr/bin/micromamba
    buildah copy --quiet "$container" $certificates $certificates
    buildah commit --quiet --rm "$container" micromamba
}

micromamba=$(command -v micromamba) || { echo "This test needs micromamba on PATH." >&2; exit 1; }
mkdir -p "$work"
buildah inspect --type image base >/dev/null 2>&1 || create_base_image
buildah inspect --type image micromamba >/dev/null 2>&1 || create_micromamba_image
buildah bud --pull-never --build-arg BASE=localhost/base \
    --build-arg MICROMAMBA=localhost/micromamba -f docker/Dockerfile -t relocd . \
    >"$work/build.log" 2>&1 || { tail -n 40 "$work/build.log"; exit 1; }

container=$(buildah from --pull-never relocd)

inside() {
    buildah run --env RELOCD_PORT="$port" "$container" -- "$@"
}

clean_up() {
    kill "$(inside cat /data/pid)" || true
    wait
    buildah rm "$container" >/dev/null
    buildah rmi relocd >/dev/null
}
trap clean_up EXIT

# shellcheck disable=SC2016 # the container's shell expands it; chroot isolation shares process ids
inside sh -c 'echo $$ >/data/pid && exec relocd --examples' 2>"$work/service.log" &
tries=0
until inside relocd --check-health 2>/dev/null; do
    [ $((tries += 1)) -lt 30 ] || { cat "$work/service.log"; exit 1; }
    sleep 1
done

localize() {
    curl --silent --noproxy '*' --output /dev/null --write-out '%{http_code}' "$@" \
        --data @examples/localize.json "http://127.0.0.1:$port/v1/localize"
}

[ "$(inside id -u)" = 10001 ]
[ "$(localize)" = 401 ]
[ "$(localize --header "Authorization: Bearer $(inside cat /data/token)")" = 200 ]
echo "The image builds, runs without root, reports its health, demands its token and localizes."
