#!/bin/sh
# Checks the direction of every #include in core/, api/ and server/, and that no OBJECT calls the
# C library's allocator. Run it from the root of the project.
#
#   .ci/check-layers.sh OBJECT...
set -eu

CORE_LAYERS='base map model estimate search sampler localize filter sim public'
ALLOCATORS='malloc|calloc|realloc|reallocarray|aligned_alloc|posix_memalign|strdup|strndup|free'

find_include_violations() {
    find core api server -name '*.[ch]' -exec awk -v layer_names="$CORE_LAYERS" '
        BEGIN {
            layer_count = split(layer_names, layers, " ")
            for (i = 1; i <= layer_count; i++) rank["core/" layers[i]] = i
            rank["core/relocd.h"] = 0
            rank["api"] = layer_count + 1
            rank["server"] = layer_count + 2
        }
        function get_layer(path,    parts) {
            split(path, parts, "/")
            return parts[1] == "core" ? "core/" parts[2] : parts[1]
        }
        function report(reason) { print FILENAME ":" FNR ": includes " header ": " reason }

        /^[ \t]*#[ \t]*include[ \t]*("|<(core|api|server|tests)\/)/ {
            split($0, fields, /["<>]/)
            header = fields[2]
            source = get_layer(FILENAME)
            target = get_layer(header)
            if (!(source in rank))
                report(source " is not in CORE_LAYERS")
            else if (!(target in rank) || header ~ /\.\./)
                report("expected a path from the project root into a known layer")
            else if (rank[target] > rank[source])
                report(source " must not depend on " target)
            else if (source !~ /^core/ && target ~ /^core/ && header != "core/relocd.h")
                report(source " may include only core/relocd.h from the core")
        }' {} +
}

find_allocator_calls() {
    symbols=$(nm --print-file-name --undefined-only "$@")
    echo "$symbols" |
        sed -nE "s/^(.*):.* ($ALLOCATORS)\$/\1: calls \2: only core\/base\/context.c may/p"
}

violations=$(find_include_violations && find_allocator_calls "$@")
[ -z "$violations" ] || { echo "$violations" >&2; exit 1; }
