#!/bin/sh
# toolkit.sh LIBDIR lays out the toolkit of $CUDA_ROOT and $CUDA_LIBDIR anew, by links: only NVRTC in LIBDIR, and the
# headers beside it.
set -eu
mkdir -p "$1"
ln -s "$CUDA_LIBDIR"/libnvrtc* "$1"
for headers in "$CUDA_ROOT/include" "$CUDA_LIBDIR/../include"; do
  [ ! -f "$headers/nvrtc.h" ] || exec ln -s "$headers" "$1/../include"
done
exit 1
