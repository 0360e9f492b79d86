#!/bin/sh
# Fuzzes each target, or those named, under ASan and UBSan: run.sh SECONDS [TARGET...]
# Needs Debian's clang-14 and libclang-rt-14-dev. What it finds stays in build/fuzz.
set -eu
cd "$(dirname "$0")/../.."
seconds=${1:?usage: run.sh SECONDS [TARGET...]}
shift
[ $# -gt 0 ] || set -- $(ls tests/fuzz/corpus)

# Unlike gcc, clang 14 does not define the macro by which arenas and fibers know of the sanitizer.
flags="-w -fsanitize=fuzzer-no-link -D__SANITIZE_ADDRESS__"
cmake -S . -B build/fuzz -G Ninja -DCLEAVE_TESTS=ON -DCLEAVE_SANITIZE=ON -DCLEAVE_FUZZ=ON \
    -DCMAKE_C_COMPILER=clang-14 -DCMAKE_CXX_COMPILER=clang++-14 \
    -DCMAKE_C_FLAGS="$flags" -DCMAKE_CXX_FLAGS=-w >/dev/null
for target; do
    ninja -C build/fuzz "fuzz_$target"
    mkdir -p "build/fuzz/corpus/$target"
    "build/fuzz/tests/unit/fuzz/fuzz_$target" -max_total_time="$seconds" -max_len=4096 -timeout=25 \
        -dict=tests/fuzz/words.dict -artifact_prefix="build/fuzz/$target-" -print_final_stats=1 \
        "build/fuzz/corpus/$target" "tests/fuzz/corpus/$target"
done
