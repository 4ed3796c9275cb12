#!/bin/bash
# Hands its name, its SIMCTL_CHILD_ variables and its arguments to the test that wrote it, and prints the answer.
exec 3<>/dev/tcp/127.0.0.1/PORT || exit 70
words=("${0##*/}")
for name in "${!SIMCTL_CHILD_@}"; do words+=("$name=${!name}"); done
words+=("$@")
printf '%s\0' "${#words[@]}" "${words[@]}" >&3
while IFS= read -r line <&3; do
  case $line in
    o*) printf '%s\n' "${line:1}" ;;
    e*) printf '%s\n' "${line:1}" >&2 ;;
    x*) exit "${line:1}" ;;
  esac
done
exit 70
