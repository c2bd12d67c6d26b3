complete -c wave-shrink -l max-side -d 'The longest side allowed, in pixels' -r
complete -c wave-shrink -l max-bytes -d 'The most characters of base64 allowed; the file is at most 3/4 of this' -r
complete -c wave-shrink -l min-side -d 'Pad a shorter side up to this many pixels' -r
complete -c wave-shrink -l format -d 'Write only this format' -r -f -a "png\t''
jpeg\t''"
complete -c wave-shrink -l accept -d 'The formats that may pass, such as png,jpeg; others are converted' -r
complete -c wave-shrink -l crop -d 'Keep only this region, in the original\'s pixels as displayed' -r
complete -c wave-shrink -l max-slices -d 'Add at most this many slices or frames; slices are scaled down to cover the image' -r
complete -c wave-shrink -s o -l output -d 'Write the images into this folder, and name each `file` in place of `data`' -r -F
complete -c wave-shrink -l show -d 'Draw the images instead, in at most this many cells' -r
complete -c wave-shrink -s j -l jobs -d 'Use this many threads [default: one for each core]' -r
complete -c wave-shrink -l tile -d 'Add up to 16 slices where text would be unreadable, or up to 8 frames of an animation'
complete -c wave-shrink -l ground -d 'Lay an image on a contrasting ground if a model could not read it with its transparency'
complete -c wave-shrink -l exact -d 'Leave an image within budget byte for byte, with all that it hides'
complete -c wave-shrink -l lossless -d 'Keep every colour of a scaled PNG, which takes about three times the bytes'
complete -c wave-shrink -l no-save -d 'Save no temporary copy of an original that came without a path'
complete -c wave-shrink -l raw -d 'Write one image\'s bytes instead of its record'
complete -c wave-shrink -s h -l help -d 'Print help (see more with \'--help\')'
complete -c wave-shrink -s V -l version -d 'Print version'
