# shellcheck shell=bash disable=SC2034 # the scripts that source this file use its lists
# Shared by the scripts that build. It prints to standard error only.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${HXAI_JOBS:-$(getconf _NPROCESSORS_ONLN)}
build_tools=(g++ cmake ninja-build pkg-config tzdata)
libraries=(libeigen3-dev libxgboost-dev libsodium-dev nlohmann-json3-dev libsqlite3-dev libabsl-dev
  libmosquitto-dev libcli11-dev libfmt-dev)
test_libraries=(catch2 librapidcheck-dev)
example_packages=("${build_tools[@]}" "${libraries[@]}")
libcxx_packages=(clang-19 libc++-19-dev libc++abi-19-dev)

# Installs those of the named Debian packages that are missing. Where it cannot, the build goes on
# with what is there, and CMake names what is not.
install_missing() {
  command -v apt-get >/dev/null || return 0
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for package in "$@"; do
    if [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) != *"ok installed"* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  echo "Installing ${missing[*]}" >&2
  "${apt[@]}" update >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 ||
    echo "Could not install ${missing[*]}; going on with what is here." >&2
}

# build NAME TARGET [CMAKE OPTION...] builds a target in build/NAME.
build() {
  local folder="$root/build/$1" target=$2 generator=()
  shift 2
  if ! command -v cmake >/dev/null; then
    echo "CMake 3.21 or later is missing." >&2
    return 1
  fi
  if [[ ! -f $folder/CMakeCache.txt ]] && command -v ninja >/dev/null; then
    generator=(-G Ninja)
  fi
  if (($# > 0)) || [[ ! -f $folder/cmake_install.cmake ]]; then
    cmake -S "$root" -B "$folder" --log-level=WARNING ${generator[@]+"${generator[@]}"} "$@" >&2
  fi
  cmake --build "$folder" --target "$target" --parallel "$jobs" |
    { grep --line-buffered -v '^ninja: no work to do' >&2 || true; }
}
