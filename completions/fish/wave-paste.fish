complete -c wave-paste -l inline -d 'Put the bytes in the record in place of a path, for another machine'
complete -c wave-paste -l or-text -d 'Write a text record if the clipboard holds text and no image'
complete -c wave-paste -s h -l help -d 'Print help (see more with \'--help\')'
complete -c wave-paste -s V -l version -d 'Print version'
