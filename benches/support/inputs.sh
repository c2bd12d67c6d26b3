#!/usr/bin/env bash
# Makes the benchmark's images in the folder $1. Screenshots are of the local Rust
# documentation and of scenes.html; photos are synthetic, with a camera's grain and file size.
set -euo pipefail
scenes=$(realpath "$(dirname "${BASH_SOURCE[0]}")/scenes.html")
mkdir -p "$1/batch" "$1/scenes" && cd "$1"
[ -e complete ] && cmp -s "$scenes" scenes.html && exit
echo "Making the inputs in $PWD" >&2

docs="$(rustc --print sysroot)/share/doc/rust/html"
[ -d "$docs" ] || { echo "Run: rustup component add rust-docs" >&2; exit 2; }
profile=$(mktemp -d) && trap 'rm -rf "$profile"' EXIT

# capture FILE PATH CSS_WIDTH,CSS_HEIGHT SCALE [FLAG...]
capture() {
  local root=()
  [ "$(id -u)" = 0 ] && root=(--no-sandbox)
  [ -e "$1" ] || chromium --headless --disable-gpu --disable-quic --no-first-run \
    --disable-background-networking --disable-component-update --disable-sync \
    --hide-scrollbars --user-data-dir="$profile" "${root[@]}" --window-size="$3" \
    --force-device-scale-factor="$4" --screenshot="$PWD/$1" "${@:5}" "file://$2" >/dev/null 2>&1
}

# shot FILE PAGE_OF_THE_DOCS CSS_WIDTH,CSS_HEIGHT SCALE
shot() { capture "$1" "$docs/$2" "${@:3}"; }

# scene NAME SCENE CSS_WIDTH,CSS_HEIGHT SCALE [FLAG...]
scene() { capture "scenes/$1.png" "$PWD/draft.html#$2" "${@:3}"; }

# photo FILE WIDTHxHEIGHT SEED
photo() {
  [ -e "$1" ] || convert -limit memory 4GiB -limit area 1GP -seed "$3" -size 1000x750 \
    plasma:fractal -blur 0x1 -modulate 100,60 -resize "$2!" \
    \( -size 1000x1000 xc:gray50 -attenuate 0.35 +noise Gaussian -colorspace Gray \
    -write mpr:grain +delete -size "$2" tile:mpr:grain \) -compose Overlay -composite \
    -sampling-factor 2x2 -quality 90 "$1"
}

photo 12mp.jpg 4032x3024 1
if ! cmp -s "$scenes" scenes.html; then
  rm -f scenes/* && cp "$scenes" draft.html
  scene article article 1512,982 2
  scene gallery gallery 1728,1117 2
  scene phone gallery 393,852 3
  scene gradients gradients 1440,900 2
  scene desktop desktop 1920,1080 2
  scene editor editor 1728,1117 2
  scene chinese chinese 1440,900 2
  scene subpixel article 2560,1440 1 --enable-lcd-text
  mv draft.html scenes.html
fi
[ -e complete ] && exit

shot laptop.png std/vec/struct.Vec.html 1440,900 2
shot 5k.png std/index.html 2560,1440 2
shot page.png std/iter/index.html 1440,12000 1
shot long.png std/vec/struct.Vec.html 1440,30000 1
shot short.png book/ch04-01-what-is-ownership.html 1440,4000 1
shot small.png std/option/index.html 1280,800 1

pages=(std/string/struct.String.html std/fmt/index.html std/collections/index.html
  book/ch04-01-what-is-ownership.html book/ch08-02-strings.html std/result/index.html)
screens=("1440,900" "1512,982" "1728,1117" "1920,1080" "1280,800")
for p in "${!pages[@]}"; do
  for s in "${!screens[@]}"; do
    shot "batch/$p-$s.png" "${pages[p]}" "${screens[s]}" 2
    # macOS and Windows save an alpha channel that is opaque throughout.
    vips bandjoin_const "batch/$p-$s.png" "batch/$p-$s-rgba.png" 255
  done
done

# The same page as columns side by side.
vips grid page.png wide.png 1200 10 1
# A tenth of the pixels, for the test of growth.
vips crop long.png tenth.png 0 0 1440 3000 && vips copy long.png whole.png
vips bandjoin_const laptop.png opaque-alpha.png 255
convert laptop.png \( +clone -background black -shadow 50x30+0+20 \) +swap \
  -background none -layers merge +repage PNG32:window.png
convert laptop.png -depth 16 PNG48:16-bit.png
convert laptop.png screenshot.gif
cwebp -quiet -lossless -z 3 laptop.png -o lossless.webp

vips resize 12mp.jpg large.v 2 && vips copy large.v '48mp.jpg[Q=89]' && rm large.v
cp 12mp.jpg portrait.jpg && exiftool -q -overwrite_original -n -Orientation=6 portrait.jpg
vips copy 12mp.jpg 'progressive.jpg[Q=89,interlace]'
vips icc_transform 12mp.jpg 'display-p3.jpg[Q=89]' p3 --input-profile srgb
vips resize 12mp.jpg photo.png 0.6
cwebp -quiet -q 80 12mp.jpg -o photo.webp
convert -seed 1 -size 1500x1500 xc: +noise Random PNG24:noise.png
touch complete
