#!/usr/bin/env bash
# Installs the runner of this checkout as FOLDER/bin/runner, and prints that path. It downloads the release that was built
# from the same source, and builds with cargo only if there is none.
#
#   install.sh [FOLDER]              FOLDER is $RUNNER_TEMP/chess-runner by default
#   install.sh --download [FOLDER]   never builds; without a release, it gives an action the output `cache-key`
#   install.sh --build [FOLDER]      never downloads
#   install.sh --source              prints the SHA-256 of each source file, which a release holds as SOURCE
#
# Releases come from $GITHUB_SERVER_URL/$RELEASE_REPOSITORY, by default github.com and the OWNER/NAME of git's origin.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)

say() { echo "$*" >&2; }
fail() { say "error: $*" && exit 1; }
output() { echo "$1=$2" >>"${GITHUB_OUTPUT:-/dev/null}"; }

sha256=(sha256sum)
command -v sha256sum >/dev/null || sha256=(shasum -a 256)
hash_of_input() { "${sha256[@]}" | cut -c1-64; }

# The same text on every system. Windows would put a star before each name.
list_source() (
    cd "$root"
    find Cargo.toml Cargo.lock build.rs openings src -type f | LC_ALL=C sort | tr '\n' '\0' |
        xargs -0 "${sha256[@]}" | sed 's/ \*/  /'
)

# This system's name in a release, if releases have a program for it.
system_name() {
    case $(uname -sm) in
        "Linux x86_64") if has_glibc; then echo linux-x86_64; fi ;;
        "Linux aarch64") if has_glibc; then echo linux-arm64; fi ;;
        "Darwin arm64") echo macos-arm64 ;;
        MINGW*x86_64 | MSYS*x86_64) echo windows-x86_64 ;;
    esac
}
has_glibc() { getconf GNU_LIBC_VERSION &>/dev/null; }

origin() {
    # Without a .git of its own, git would answer for a repository around this folder.
    [[ -e $root/.git ]] || return 0
    { git -C "$root" config remote.origin.url || true; } |
        sed -En 's,/$,,; s,\.git$,,; s,^([a-z]+://.*/|[^/]*:)([^/]+/[^/]+)$,\2,p'
}

# Fetches a file of the release into the scratch folder, and sets `status` to the HTTP status.
fetch() {
    status=$(cd "$scratch" && curl --silent --show-error --location --retry 3 --connect-timeout 30 --max-time 600 \
        --write-out '%{http_code}' --output "$1" --url "$release/$1") || fail "cannot download $release/$1"
}

listed_hash() { awk -v name="$1" '$2 == name { print $1 }' "$scratch/SHA256SUMS"; }

# Installs the release, or sets `lack` to the reason why there is none. Anything else is an error.
download() {
    local repository=${RELEASE_REPOSITORY:-$(origin)} tag system name archive
    tag=v$(sed -n '/^version = /{s/.*"\(.*\)".*/\1/p;q;}' "$root/Cargo.toml")
    system=$(system_name)
    [[ $repository ]] || { lack="RELEASE_REPOSITORY is not set, and git has no origin to take it from" && return; }
    [[ $system ]] || { lack="releases have no program for this system" && return; }

    release=${GITHUB_SERVER_URL:-https://github.com}/$repository/releases/download/$tag
    fetch SHA256SUMS
    [[ $status != 404 ]] || { lack="$repository has no public release $tag" && return; }
    [[ $status == 200 ]] || fail "$release/SHA256SUMS answered $status"
    [[ $(listed_hash SOURCE) ]] || fail "$release/SHA256SUMS does not list SOURCE"
    [[ $(listed_hash SOURCE) == "$source_hash" ]] || { lack="the source differs from that of $tag" && return; }

    name=runner-$tag-$system archive=runner-$tag-$system.tar.gz
    [[ $system != windows-* ]] || archive=$name.zip
    fetch "$archive"
    [[ $status == 200 ]] || fail "$release/$archive answered $status"
    [[ $(hash_of_input <"$scratch/$archive") == "$(listed_hash "$archive")" ]] ||
        fail "$release/$archive does not have the SHA-256 that SHA256SUMS lists"
    (cd "$scratch" && if [[ $archive == *.zip ]]; then unzip -q "$archive"; else tar -xzf "$archive"; fi)
    mv -f "$scratch/$name/${program##*/}" "$program"
    say "Installed runner $tag from $release"
}

# In a copy, since a repository around this one could have a workspace, a toolchain file or a Cargo config. Without the
# job's flags, which could tie a cached program to this processor.
build() (
    command -v cargo >/dev/null || fail "runner must be built, and cargo is not on PATH; install Rust, or use a released version"
    cd "$scratch"
    cp -R "$root"/{Cargo.toml,Cargo.lock,README.md,build.rs,benches,examples,openings,src,tests} .
    CARGO_ENCODED_RUSTFLAGS='' cargo install --locked --force --path . --root "$folder" >&2
)

mode=
case ${1:-} in
    --source) list_source; exit ;;
    --download | --build) mode=$1 && shift ;;
esac
folder=${1:-${RUNNER_TEMP:+$RUNNER_TEMP/chess-runner}}
if [[ -z $folder || $folder == -* || $# -gt 1 ]]; then
    say "usage: install.sh [--download | --build] FOLDER, or install.sh --source"
    exit 2
fi
mkdir -p "$folder/bin"
folder=$(cd "$folder" && pwd)
program=$folder/bin/runner
# Git's shell on Windows has paths of its own, which other shells cannot use.
if [[ $(uname -s) == M[IS]* ]]; then
    folder=$(cygpath --mixed "$folder")
    program=$folder/bin/runner.exe
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if [[ $mode == --build ]]; then
    build
    echo "$program"
    exit
fi

source_hash=$(list_source | hash_of_input) lack=
download
[[ -z $lack ]] || say "No release to download: $lack"
if [[ $lack && $mode == --download ]]; then
    system=$({ uname -sm && getconf GNU_LIBC_VERSION 2>/dev/null || true; } | hash_of_input)
    output cache-key "chess-runner-${system:0:16}-$source_hash"
else
    [[ -z $lack ]] || build
    echo "$program"
fi
output program "$program"
echo "$folder/bin" >>"${GITHUB_PATH:-/dev/null}"
