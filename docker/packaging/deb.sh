#!/bin/sh
# Completes what `make deb` has installed under BUILD/deb/debian, and builds the packages in BUILD.
#
#   docker/packaging/deb.sh BUILD VERSION ABI_VERSION
set -eu
umask 022

packaging=$(realpath "$(dirname "$0")")
project=$packaging/../..
version=$2
abi_version=$3
library_package=librelocd$abi_version
library_directory=usr/lib/$(dpkg-architecture -q DEB_HOST_MULTIARCH)
cd "$1/deb"

strip_file() {
    strip --remove-section=.comment --remove-section=.note "$@"
}

# build_package NAME [ELF_FILE]: ELF_FILE, relative to the package's root, gives its dependencies.
build_package() {
    root=debian/$1
    install -D -m 644 -t "$root/usr/share/doc/$1" "$packaging/copyright" debian/changelog
    gzip -9n "$root/usr/share/doc/$1/changelog"
    mkdir -p "$root/DEBIAN"
    (cd "$root" && find . -type f ! -path './DEBIAN/*' ! -path './etc/*' -printf '%P\0' |
        sort -z | xargs -0 md5sum >DEBIAN/md5sums)
    [ $# -eq 1 ] || dpkg-shlibdeps -T"$root.substvars" "$root/$2"
    dpkg-gencontrol -p"$1" -P"$root" -T"$root.substvars"
    dpkg-deb --root-owner-group --build "$root" .. >/dev/null
}

build_service_package() {
    root=debian/relocd
    docs=$root/usr/share/doc/relocd
    strip_file $root/usr/bin/relocd
    install -D -m 644 -t $docs "$project/openapi.yaml" "$project"/docs/*.md
    install -D -m 644 -t $docs/examples "$project/examples/localize.json"
    gzip -9n $root/usr/share/man/man1/relocd.1
    install -D -m 600 "$packaging/relocd.default" $root/etc/default/relocd
    install -D -m 644 "$packaging/lintian-overrides" $root/usr/share/lintian/overrides/relocd
    install -D -m 755 -t $root/DEBIAN "$packaging/postinst" "$packaging/prerm" "$packaging/postrm"
    echo /etc/default/relocd >$root/DEBIAN/conffiles
    build_package relocd usr/bin/relocd
}

# Moves the shared library out of librelocd-dev, so it must run first.
build_library_package() {
    root=debian/$library_package
    shared_library=$library_directory/librelocd.so.$version
    mkdir -p "$root/$library_directory" "$root/DEBIAN"
    mv "debian/librelocd-dev/$library_directory"/librelocd.so.* "$root/$library_directory"
    strip_file --strip-unneeded "$root/$shared_library"
    echo "librelocd $abi_version $library_package (>= $version)" >"$root/DEBIAN/shlibs"
    echo 'activate-noawait ldconfig' >"$root/DEBIAN/triggers"
    build_package "$library_package" "$shared_library"
}

build_development_package() {
    root=debian/librelocd-dev
    strip_file --strip-debug "$root/$library_directory/librelocd.a"
    install -D -m 644 -t $root/usr/share/doc/librelocd-dev/examples "$project/examples/c/localize.c"
    build_package librelocd-dev
}

sed "s/@ABI_VERSION@/$abi_version/" "$packaging/control" >debian/control
cat >debian/changelog <<END
relocd ($version) unstable; urgency=medium

  * Built from source. The repository's log lists the changes.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -R -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END

build_service_package
build_library_package
build_development_package
build=$(realpath ..)
echo "Install the service with: sudo apt install $build/relocd_${version}_*.deb"
echo "Install the library with: sudo apt install $build/librelocd*_${version}_*.deb"
