complete -c wave-imgcheck -s j -l jobs -d 'Check this many images at once [default: one for each core]' -r
complete -c wave-imgcheck -l quick -d 'Check the file\'s structure from start to end, but decode no pixels'
complete -c wave-imgcheck -s h -l help -d 'Print help (see more with \'--help\')'
complete -c wave-imgcheck -s V -l version -d 'Print version'
