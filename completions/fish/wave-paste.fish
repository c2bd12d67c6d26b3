complete -c wave-paste -l pages -d 'Convert only these pages of each PDF and TIFF: 3, 3-7 or 3-' -r
complete -c wave-paste -l inline -d 'Put the bytes in the record in place of a path, for another machine'
complete -c wave-paste -l or-text -d 'Write a text record if the clipboard holds text and no image'
complete -c wave-paste -l convert -d 'Convert HEIC, AVIF, TIFF, BMP, SVG and PDF [default: "convert" in your settings]'
complete -c wave-paste -s h -l help -d 'Print help (see more with \'--help\')'
complete -c wave-paste -s V -l version -d 'Print version'
