# shellcheck shell=sh
# $0 is a process group. When stdin closes, it is asked to end, and then made to.
read -r _
kill -s TERM -- "-$0" || exit 0
for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
  command -p sleep 0.1
  kill -s 0 -- "-$0" || exit 0
done
kill -s KILL -- "-$0"
