complete -c wave-convert -s m -l model -d 'The main model [default: WAVE_MODEL, or "model" in the settings]' -r
complete -c wave-convert -l dialect -d 'The API to write for [default: the model\'s, else chat]' -r -f -a "chat\t''
messages\t''
responses\t''"
complete -c wave-convert -l prompt -d 'The text of a new user message' -r
complete -c wave-convert -l accept -d 'Send only these formats, converting the others' -r
complete -c wave-convert -l max-request-bytes -d 'Tighten the budget for the whole request [default: 20000000]' -r
complete -c wave-convert -l text-only -d 'Treat the main model as one that cannot see'
complete -c wave-convert -l no-shrink -d 'Never run wave-shrink; an image over 8192 px becomes a note'
complete -c wave-convert -l exact -d 'Leave an image within budget byte for byte, with its metadata'
complete -c wave-convert -l lossless -d 'Keep every colour of a scaled PNG, which takes about three times the bytes'
complete -c wave-convert -l job -d 'Read one request with its resolved settings, as wave hands it down'
complete -c wave-convert -s h -l help -d 'Print help'
complete -c wave-convert -s V -l version -d 'Print version'
