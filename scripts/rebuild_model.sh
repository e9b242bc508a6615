#!/usr/bin/env bash
# Trains the shipped model further: scripts/rebuild_model.sh FOLDER [examiner-train's options]
# `--from imagenet` starts afresh instead. After an interruption, the same command resumes.
set -euo pipefail
folder=${1:?Give the folder of training writers.}
shift
[ $# -gt 0 ] || set -- --minutes 100

# Without this glibc hands each large tensor back to the system, which costs a sixth of the time on a CPU.
export MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=4000000000
mkdir -p runs
# One process for each GPU or, with none, for each core, which is quicker than threads.
torchrun --standalone --nproc-per-node auto --module examiner_training \
    train "$folder" --out runs/grn-compact.onnx --name "GRN compact 2" \
    --about "the IAM Handwriting Database (Marti and Bunke, University of Bern), Copiste d'un jour (Bibliothèque et Archives nationales du Québec), the CSAFE Handwriting Database, the ICDAR 2013 writer identification set (Louloudis and others), KHATT (Mahmoud and others, KFUPM) and the ICFHR 2012 Arabic set (Hassaïne and Al-Maadeed, Qatar University)" \
    --terms "Non-commercial use only: IAM is licensed for non-commercial research, KHATT and the two competition sets are for research, and the writers of Copiste d'un jour consented to non-commercial use. For other use, train on your own collection from random weights." \
    "$@"
cp runs/grn-compact.onnx resources/grn-compact.onnx
