# shellcheck shell=bash
# What the scripts here share: installing packages, and running cargo for another system.

# Nothing is built twice here, and compiling is most of the time.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=false
export PATH=$PATH:/usr/sbin:$PWD/target/nats/usr/sbin:$PWD/target/conda/bin
export SYZYGY_PATH=${SYZYGY_PATH:-$PWD/../shared/data/syzygy/}

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")

step() { printf '\n== %s (%d s)\n' "$*" "$SECONDS"; }

# Takes Debian's names.
install() {
    local package missing=()
    for package; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    if ((${#missing[@]})); then
        "${as_root[@]}" apt-get update -qq
        "${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}"
    fi
}

# Unpacked and not installed, since installing it starts a service.
unpack_nats_server() {
    command -v nats-server >/dev/null && return
    "${as_root[@]}" apt-get update -qq
    mkdir -p target/nats
    (cd target/nats && apt-get download -qq nats-server && dpkg-deb --extract nats-server_*.deb .)
}

# cargo_for TARGET COMMAND [ARGUMENT...]
# Where rustup cannot add the target, its standard library is compiled from conda-forge's copy of the source.
cargo_for() {
    local target=$1 command=$2 source=$PWD/target/rust-src
    # A folder of its own has a lock of its own, so that tests can run meanwhile.
    local -x CARGO_TARGET_DIR=$PWD/target/cross
    shift 2
    if [[ ! -d $source ]] && RUSTUP_MAX_RETRIES=0 timeout 300 rustup target add "$target" &>/dev/null; then
        cargo "$command" --locked --target "$target" "$@"
        return
    fi
    [[ -d $source/lib/rustlib/src ]] || micromamba create --yes --quiet --no-deps --prefix "$source" \
        --channel conda-forge "rust-src=$(rustc --version | cut -d' ' -f2)"
    RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$source/lib/rustlib/src/rust/library \
        cargo "$command" --locked -Zbuild-std --target "$target" "$@"
}

# Lints without linking. The C of `ring` and SQLite needs that system's own headers, so it is not compiled.
lint_for() {
    local name=${1//-/_}
    (
        export "CC_$name=true" "AR_$name=$PWD/.ci/empty_archive"
        cargo_for "$1" clippy --lib --bins --examples -- -D warnings
    )
}

build_for_windows() {
    install gcc-mingw-w64-x86-64-win32
    cargo_for x86_64-pc-windows-gnu build --release --bin runner \
        --example scripted_engine --example faulty_library --example starter_library
}

# Unoptimised, since the few games take less time than optimising would.
build_for_arm() {
    install gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    CARGO_PROFILE_DEV_OPT_LEVEL=0 CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
        cargo_for aarch64-unknown-linux-gnu build
}
