set positional-arguments

# List the recipes
default:
    @just --list

# Run the tests
test *args:
    cargo test "$@"

# Check formatting and lints
lint:
    cargo fmt --check
    cargo clippy --locked --all-targets -- -D warnings

# Run what CI runs
ci:
    bash .ci/run

# Go from a fresh clone to a real answer, with no key
demo *args:
    scripts/demo "$@"

# Time wave beside its peers
bench *suites:
    benches/run "$@"

# Write man/ and completions/ from the clap definitions
manuals:
    WAVE_WRITE_MANUALS=1 cargo test --test it manuals::

# Install the binaries, man pages and completions under a prefix
install prefix=env("PREFIX", home_directory() / ".local"):
    scripts/package install "$1"

# Build an archive of the same, in target/dist
dist:
    scripts/package dist
