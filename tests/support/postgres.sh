#!/bin/sh
# A private PostgreSQL for tests, which listens only on a socket in its own folder.
#
#   postgres.sh start DIR     makes the cluster in the empty folder DIR if need be, and starts it
#   postgres.sh stop DIR      stops it at once, as a crash would
#   postgres.sh run COMMAND   runs COMMAND with TEST_DATABASE_URL naming a fresh cluster
set -eu

bin=$(find /usr/lib/postgresql/*/bin -name initdb 2>/dev/null | sort -V | tail -n 1)
bin=$(dirname "${bin:-$(command -v initdb)}")

# PostgreSQL refuses to run as root.
as_owner() {
    if [ "$(id -u)" = 0 ]; then
        (cd / && setpriv --reuid postgres --regid postgres --clear-groups "$@")
    else
        "$@"
    fi
}

start() {
    if [ ! -d "$1/data" ]; then
        [ "$(id -u)" != 0 ] || chown postgres "$1"
        as_owner "$bin/initdb" --no-sync --auth trust --username relocd --encoding UTF8 \
            --locale C "$1/data" >/dev/null
    fi
    as_owner "$bin/pg_ctl" start --silent --wait -D "$1/data" -l "$1/log" \
        -o "-c listen_addresses= -c unix_socket_directories=$1"
}

stop() {
    as_owner "$bin/pg_ctl" stop --silent --wait -D "$1/data" --mode immediate
}

action=$1
shift
case $action in
start) start "$1" ;;
stop) stop "$1" ;;
run)
    folder=$(mktemp -d)
    trap 'stop "$folder"; rm -rf "$folder"' EXIT
    trap 'exit 1' INT TERM
    start "$folder"
    TEST_DATABASE_URL="postgresql:///postgres?host=$folder&user=relocd" "$@"
    ;;
*) exit 2 ;;
esac
