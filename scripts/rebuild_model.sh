#!/usr/bin/env bash
# Rebuilds the shipped model: scripts/rebuild_model.sh FOLDER [examiner-train's options]
# With `--from resources/grn-compact.onnx` it goes on from the shipped model instead of starting afresh.
set -euo pipefail
folder=${1:?Give the folder of training writers.}
shift
[ $# -gt 0 ] || set -- --from imagenet --steps 2400

mkdir -p runs
examiner-train train "$folder" --out runs/grn-compact.onnx --name "GRN compact 1" \
    --about "the IAM Handwriting Database (Marti and Bunke, University of Bern), Copiste d'un jour (Bibliothèque et Archives nationales du Québec) and the CSAFE Handwriting Database" \
    --terms "Non-commercial use only: IAM is licensed for non-commercial research, and the writers of Copiste d'un jour consented to non-commercial use. For other use, train on your own collection with --from none." \
    "$@"
cp runs/grn-compact.onnx resources/grn-compact.onnx
