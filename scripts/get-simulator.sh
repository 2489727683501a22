#!/bin/sh
# Sees that the cocotb benches have a simulator, and fails if they cannot have one.
# Verilator from conda-forge is some ten times faster here than Icarus, so it is tried first.
set -eu
prefix=$1

recent_verilator() {
    "$1" --version 2>/dev/null | awk '{ recent = $2 >= 5.036 } END { exit !recent }'
}

if recent_verilator verilator || recent_verilator "$prefix/bin/verilator"; then
    exit 0
fi

for conda in micromamba mamba conda; do
    if command -v "$conda" >/dev/null; then
        echo "Getting Verilator from conda-forge"
        rm -rf "$prefix"
        "$conda" create --yes --quiet --prefix "$prefix" --override-channels \
            --channel conda-forge 'verilator>=5.036' ccache && exit 0
        rm -rf "$prefix"
    fi
done

if ! command -v iverilog >/dev/null; then
    echo "Getting Icarus Verilog from the system's packages"
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    if command -v apt-get >/dev/null; then
        $sudo apt-get update -qq && $sudo apt-get install -y -qq iverilog || true
    elif command -v dnf >/dev/null; then
        $sudo dnf install -y iverilog || true
    elif command -v pacman >/dev/null; then
        $sudo pacman -S --noconfirm iverilog || true
    elif command -v brew >/dev/null; then
        brew install icarus-verilog || true
    fi
fi

if ! command -v iverilog >/dev/null; then
    echo "error: the benches need Verilator 5.036 or newer, or Icarus Verilog; install one" >&2
    exit 1
fi
