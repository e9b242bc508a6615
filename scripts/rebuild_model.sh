#!/usr/bin/env bash
# Trains the shipped model further: scripts/rebuild_model.sh FOLDER OTHER_POPULATIONS [examiner-train's options]
# `--from imagenet` starts afresh instead. After an interruption, the same command resumes.
set -euo pipefail
folder=${1:?Give the folder of training writers.}
others=${2:?Give the folder of writers from other populations, who only calibrate the ratios.}
shift 2
[ $# -gt 0 ] || set -- --minutes 100

# Without this glibc hands each large tensor back to the system, which costs a sixth of the time on a CPU.
export MALLOC_MMAP_MAX_=0 MALLOC_TRIM_THRESHOLD_=4000000000
mkdir -p runs
# One process for each GPU or, with none, for each core, which is quicker than threads.
torchrun --standalone --nproc-per-node auto --module examiner_training \
    train "$folder" --other-populations "$others" --out runs/grn-compact.onnx --name "GRN compact 3" \
    --about "the IAM Handwriting Database (Marti and Bunke, University of Bern), Copiste d'un jour (Bibliothèque et Archives nationales du Québec), the CSAFE Handwriting Database, the ICDAR 2013 writer identification set (Louloudis and others), KHATT (Mahmoud and others, KFUPM), the ICFHR 2012 Arabic set (Hassaïne and Al-Maadeed, Qatar University) and IAM-OnDB (Liwicki and Bunke, University of Bern)" \
    --terms "Non-commercial use only: IAM and IAM-OnDB are licensed for non-commercial research, KHATT, the two competition sets and HANDS-VNOnDB (Nguyen and others), which helped to calibrate the ratios, are for research, and the writers of Copiste d'un jour consented to non-commercial use. The ratios were also calibrated on wills from HTR-United (CC BY 4.0). For other use, train on your own collection from random weights." \
    "$@"
cp runs/grn-compact.onnx resources/grn-compact.onnx
