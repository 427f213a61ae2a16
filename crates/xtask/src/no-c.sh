#!/bin/sh
# Stands in for a C compiler and an archiver. A build script only needs its archive to exist.
for word; do
    case $word in *.a) touch "${word#-out:}" ;; esac
done
