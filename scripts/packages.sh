# Makes sure of the system packages that the build and the tests need. The other scripts source it from the project's root.

# Each word is a Debian package, a colon, and the program or pkg-config module that shows it is there.
build_programs="cmake:cmake g++:c++ make:make pkg-config:pkg-config"
test_programs="xvfb:Xvfb xauth:xauth xdotool:xdotool x11-xkb-utils:setxkbmap openbox:openbox x11-utils:xwininfo
    x11-xserver-utils:xrandr suckless-tools:xssstate"
libraries="libx11-dev:x11 libxext-dev:xext libxcursor-dev:xcursor libxi-dev:xi libxfixes-dev:xfixes
    libxrandr-dev:xrandr libxss-dev:xscrnsaver libgl1-mesa-dev:gl libegl-dev:egl libasound2-dev:alsa
    libpulse-dev:libpulse libudev-dev:libudev libwayland-dev:wayland-client libxkbcommon-dev:xkbcommon
    libdecor-0-dev:libdecor-0 libdbus-1-dev:dbus-1 libpipewire-0.3-dev:libpipewire-0.3"

if [ "$(uname)" != Linux ]; then
    build_programs="cmake:cmake" test_programs="" libraries=""
fi

print_message() { echo "$*" >&2; }
has_program() { command -v "$1" >/dev/null 2>&1; }

# prepare PROGRAMS: installs whichever of them and of the libraries are missing.
prepare() {
    if ! has_program cargo; then
        print_message "Tithefall is built with Rust, and cargo was not found. Get it from https://rustup.rs"
        exit 1
    fi
    missing=""
    for pair in $1; do
        has_program "${pair#*:}" || missing="$missing ${pair%:*}"
    done
    for pair in $libraries; do
        has_library "${pair%:*}" "${pair#*:}" || missing="$missing ${pair%:*}"
    done
    if [ -n "$missing" ] && has_program apt-get; then
        install_packages "$missing"
    elif [ -n "$missing" ]; then
        print_message "Install your system's equivalents of these Debian packages:$missing"
        print_message "Building anyway. Without them the build may fail, or the game may lack sound or a kind of display."
    fi
    clean_stale_sdl
}

has_library() {
    pkg-config --exists "$2" 2>/dev/null || [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

install_packages() {
    print_message "Installing missing system packages:$1"
    as_root=""
    if [ "$(id -u)" != 0 ]; then
        as_root=sudo
        has_program sudo || fail_install "$1"
    fi
    # One unreachable source fails the update, yet the others may still have everything.
    $as_root apt-get update -qq >&2 || print_message "The package lists could not all be updated."
    offered=""
    for package in $1; do
        # Older releases lack libdecor and PipeWire, and SDL does without them.
        if apt-cache show "$package" >/dev/null 2>&1; then
            offered="$offered $package"
        else
            print_message "This system does not offer $package. Going on without it."
        fi
    done
    # shellcheck disable=SC2086
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $offered >&2 ||
        fail_install "$1"
}

fail_install() {
    print_message "The packages could not be installed. As root, run: apt-get install$1"
    exit 1
}

# SDL silently drops each back end whose headers are missing, and cargo does not rebuild it when they appear.
clean_stale_sdl() {
    for profile in debug release; do
        for config in "${CARGO_TARGET_DIR:-target}/$profile"/build/sdl2-sys/*/out/build/CMakeCache.txt; do
            if [ -f "$config" ] && has_library_newer_than "$config"; then
                print_message "System libraries have changed since SDL was built, so it will be built again."
                cargo clean --quiet --package sdl2-sys --profile "$(echo "$profile" | sed s/debug/dev/)"
            fi
        done
    done
}

has_library_newer_than() {
    for pair in $libraries; do
        directory=$(pkg-config --variable=pcfiledir "${pair#*:}" 2>/dev/null) || continue
        # A package keeps its files' modification times, so only the change time tells when it arrived.
        [ -z "$(find "$directory/${pair#*:}.pc" -cnewer "$1" 2>/dev/null)" ] || return 0
    done
    return 1
}
