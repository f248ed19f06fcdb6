# shellcheck shell=bash
# Set-up shared by the scripts beside this file. Keep to bash 3.2, which macOS ships.

set -euo pipefail

UV_VERSION=0.12.21 # a release that conda-forge has too
PYTHON_VERSION=3.14
PYTHON_RANGE='>=3.14.2,<3.15' # what Home Assistant accepts

ROOT=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd -P)
CACHE=${STACKCHAN_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/stackchan}
mkdir -p -- "$CACHE/builds"
CACHE=$(CDPATH='' cd -- "$CACHE" && pwd -P)
UV=$CACHE/uv-$UV_VERSION/bin/uv

# The project is never installed, so one environment serves every checkout.
export PYTHONPATH=$ROOT PYTHONSAFEPATH=1
# Without cached bytecode Home Assistant takes several times as long to start.
unset PYTHONDONTWRITEBYTECODE

say() { printf '%s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }
fail() {
    say "error: $*"
    exit 1
}

build=''
step_pid=''

clean_up() {
    if [[ $step_pid ]]; then
        kill -- "-$step_pid" 2>/dev/null || true
        wait "$step_pid" 2>/dev/null || true
    fi
    if [[ $build ]]; then rm -rf -- "$build" "$build.log"; fi
}
trap clean_up EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

# Run one command of a build, in a process group that clean_up can end at once.
step() {
    local status=0
    set -m
    "$@" </dev/null >>"$build.log" 2>&1 &
    step_pid=$!
    set +m
    wait "$step_pid" || status=$?
    step_pid=''
    return "$status"
}

# cached NAME PROGRAM WHAT BUILDER [ARG...]: make sure that $CACHE/NAME/bin/PROGRAM exists.
# BUILDER fills the private folder $build, and one atomic link publishes it. So an
# interrupted run leaves nothing half made, and two at once need no lock that could go stale.
cached() {
    local link=$CACHE/$1 program=bin/$2 what=$3
    if [[ -x $link/$program ]]; then return; fi
    say "Installing $what (once)..."
    if [[ -L $link && ! -x $link/$program ]]; then rm -f -- "$link"; fi # its Python is gone
    build=$(mktemp -d "$CACHE/builds/$1.XXXXXX")
    : >"$build.log"
    shift 3
    if ! "$@"; then
        tail -n 30 "$build.log" >&2
        fail "could not install $what."
    fi
    rm -f -- "$build.log"
    ln -sn "$build" "$link" 2>/dev/null || rm -rf -- "$build" # another run was first
    build=''
}

can_apt() { [[ $EUID == 0 ]] && have apt-get; }

# Not a step: ending apt half-way would leave the system's packages broken.
apt_install() {
    say "Installing $1 with apt..."
    # This fails while another run is updating, which does as well.
    apt-get -qq update >/dev/null || true
    DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 \
        install --no-install-recommends "$1" </dev/null >/dev/null ||
        fail "apt could not install $1."
}

build_with_micromamba() {
    rm -rf -- "$build" # it refuses a folder that exists
    step micromamba create --yes --root-prefix "$CACHE/micromamba" --prefix "$build" \
        --override-channels --channel conda-forge "$1"
}

build_uv() {
    step python3 -m pip install --target "$build" "uv==$UV_VERSION" ||
        { have uv && step uv pip install --no-config --target "$build" "uv==$UV_VERSION"; } ||
        { have micromamba && build_with_micromamba "uv=$UV_VERSION"; }
}

need_uv() {
    if [[ -x $UV ]]; then return; fi
    if ! { have uv || have micromamba || python3 -m pip --version >/dev/null 2>&1; }; then
        can_apt || fail "set-up needs one of uv, micromamba, or python3 with pip. Install one and run this again."
        apt_install python3-pip
    fi
    cached "uv-$UV_VERSION" uv "uv $UV_VERSION" build_uv
}

build_python() {
    local found
    if ! found=$("$UV" python find --no-config --no-project --system "$PYTHON_RANGE" 2>/dev/null); then
        if ! step "$UV" python install --no-config --no-bin --install-dir "$build" "$PYTHON_RANGE"; then
            have micromamba || say "uv cannot download Python here. Install Python $PYTHON_VERSION or micromamba."
            have micromamba && build_with_micromamba "python$PYTHON_RANGE"
            return
        fi
        found=$(find "$build" -path "*/bin/python$PYTHON_VERSION" | head -n 1)
    fi
    mkdir "$build/bin" && ln -s "$found" "$build/bin/python"
}

need_python() {
    need_uv
    cached "python-$PYTHON_VERSION" python "Python $PYTHON_VERSION" build_python
    PYTHON=$CACHE/python-$PYTHON_VERSION/bin/python
}

need_compiler() {
    if c++ --version >/dev/null 2>&1; then return; fi
    can_apt || fail "two of Home Assistant's audio packages need a C++ compiler." \
        "Install one (Debian, Ubuntu: sudo apt install g++; macOS: xcode-select --install) and run this again."
    apt_install g++
}

build_environment() {
    if [[ $CACHE == *' '* ]]; then
        # conda-forge's Python has its own path, unquoted, in its compiler commands.
        local link='c++ -shared'
        if [[ $OSTYPE == darwin* ]]; then link='c++ -bundle -undefined dynamic_lookup'; fi
        local -x CC=cc CXX=c++ CFLAGS=-O2 CXXFLAGS=-O2 LDSHARED=$link LDCXXSHARED=$link
    fi
    step "$UV" venv --no-project --python "$PYTHON" "$build" &&
        step "$UV" pip sync --python "$build/bin/python" "$1"
}

# need_environment LOCK WHAT: set ENV_PYTHON to a Python with exactly requirements/LOCK.txt.
need_environment() {
    local lock=$ROOT/requirements/$1.txt name
    name=$1-$(cksum <"$lock" | tr ' ' -)
    ENV_PYTHON=$CACHE/$name/bin/python
    if [[ -x $ENV_PYTHON ]]; then return; fi
    if grep -q '^homeassistant==' "$lock"; then need_compiler; fi
    need_python
    cached "$name" python "$2" build_environment "$lock"
}

need_ffmpeg() {
    PATH=$PATH:$CACHE/ffmpeg/bin
    if have ffmpeg; then
        return
    elif have micromamba; then
        cached ffmpeg ffmpeg ffmpeg build_with_micromamba ffmpeg
    elif can_apt; then
        apt_install ffmpeg
    else
        fail "Home Assistant needs ffmpeg." \
            "Install it (Debian, Ubuntu: sudo apt install ffmpeg; macOS: brew install ffmpeg) and run this again."
    fi
}

need_home_assistant() {
    need_ffmpeg
    need_environment home-assistant "Home Assistant"
    export STACKCHAN_HA_PYTHON=$ENV_PYTHON
}

need_nginx() {
    PATH=$PATH:/usr/sbin:$CACHE/nginx/bin
    if have nginx; then
        return
    elif have micromamba; then
        cached nginx nginx nginx build_with_micromamba nginx
    else
        # Not apt's: that would start it as a service.
        say "Without nginx or micromamba, the tests of going out are skipped."
    fi
}

need_gateway() {
    need_environment gateway "the stackchan-mcp gateway"
    export STACKCHAN_GATEWAY_PYTHON=$ENV_PYTHON
    if "$ENV_PYTHON" -c 'import opuslib' 2>/dev/null; then return; fi
    can_apt || fail "the gateway's tests need libopus." \
        "Install it (Debian, Ubuntu: sudo apt install libopus0; macOS: brew install opus) and run this again."
    apt_install libopus0
}

need_chromium() {
    local browser
    for browser in "${STACKCHAN_CHROMIUM:-chromium}" chromium-browser google-chrome \
        /Applications/Chromium.app/Contents/MacOS/Chromium \
        '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome'; do
        if have "$browser"; then
            STACKCHAN_CHROMIUM=$(command -v "$browser")
            export STACKCHAN_CHROMIUM
            return
        fi
    done
    can_apt || fail "the browser tests need Chromium or Chrome." \
        "Install one (Debian: sudo apt install chromium), or name it in STACKCHAN_CHROMIUM."
    apt_install chromium
    export STACKCHAN_CHROMIUM=/usr/bin/chromium
}
