# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_wave_global_optspecs
    string join \n i/image= paste convert n/no-stdin m/model= text-only s/system= agent= option= c/continue resume= no-save schema= auto-describe no-tile exact lossless add-dir= allow-tool= dry-run json reasoning v/verbose h/help V/version
end

function __fish_wave_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_wave_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_wave_using_subcommand
    set -l cmd (__fish_wave_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c wave -n "__fish_wave_needs_command" -s i -l image -d 'Attach an image: a file, a folder, or a file:// or data: URL (repeatable)' -r -F
complete -c wave -n "__fish_wave_needs_command" -s m -l model -d 'The main model [default: WAVE_MODEL, or "model" in the settings]' -r
complete -c wave -n "__fish_wave_needs_command" -s s -l system -d 'The system prompt, which the conversation keeps' -r
complete -c wave -n "__fish_wave_needs_command" -l agent -d 'Ask this agent itself: its prompt, its tools and, unless -m is given, its model' -r
complete -c wave -n "__fish_wave_needs_command" -l option -d 'Set a field of the request, such as temperature=0 or thinking.type=disabled (repeatable)' -r
complete -c wave -n "__fish_wave_needs_command" -l resume -d 'Continue the conversation whose id starts with ID' -r
complete -c wave -n "__fish_wave_needs_command" -l schema -d 'Answer with JSON that follows a JSON Schema: a file, JSON, or fields such as \'name, total float\'' -r -F
complete -c wave -n "__fish_wave_needs_command" -l add-dir -d 'Let Read reach this folder too (repeatable)' -r -f -a "(__fish_complete_directories)"
complete -c wave -n "__fish_wave_needs_command" -l allow-tool -d 'Run an MCP tool without asking: its name, mcp__SERVER, or a start and * (repeatable)' -r
complete -c wave -n "__fish_wave_needs_command" -l paste -d 'Attach the clipboard\'s image'
complete -c wave -n "__fish_wave_needs_command" -l convert -d 'Convert HEIC, AVIF, TIFF, BMP, SVG and PDF [default: "convert" in your settings]'
complete -c wave -n "__fish_wave_needs_command" -s n -l no-stdin -d 'Do not read stdin'
complete -c wave -n "__fish_wave_needs_command" -l text-only -d 'Treat the main model as one that cannot see'
complete -c wave -n "__fish_wave_needs_command" -s c -l continue -d 'Continue the latest conversation in this directory'
complete -c wave -n "__fish_wave_needs_command" -l no-save -d 'Keep this out of the history'
complete -c wave -n "__fish_wave_needs_command" -l auto-describe -d 'Have the vision subagent read new images before the main model is asked'
complete -c wave -n "__fish_wave_needs_command" -l no-tile -d 'Do not cut long images into readable slices'
complete -c wave -n "__fish_wave_needs_command" -l exact -d 'Keep location metadata, trailing bytes and EXIF rotation'
complete -c wave -n "__fish_wave_needs_command" -l lossless -d 'Keep every colour of a scaled PNG, which takes about three times the bytes'
complete -c wave -n "__fish_wave_needs_command" -l dry-run -d 'Print the first request instead of sending it'
complete -c wave -n "__fish_wave_needs_command" -l json -d 'Write events as records instead of the answer\'s text'
complete -c wave -n "__fish_wave_needs_command" -l reasoning -d 'Show the model\'s reasoning, dimmed, on stderr'
complete -c wave -n "__fish_wave_needs_command" -s v -l verbose -d 'Print each pipeline of filters that is run, and subagents\' reports in full'
complete -c wave -n "__fish_wave_needs_command" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_needs_command" -s V -l version -d 'Print version'
complete -c wave -n "__fish_wave_needs_command" -a "describe" -d 'Describe many images, with one result each'
complete -c wave -n "__fish_wave_needs_command" -a "results" -d 'Search, export, show and prune the results of a batch'
complete -c wave -n "__fish_wave_needs_command" -a "history" -d 'List, search, show, export and remove conversations'
complete -c wave -n "__fish_wave_needs_command" -a "setup" -d 'Choose a server and its models, and save them in your settings'
complete -c wave -n "__fish_wave_needs_command" -a "models" -d 'List the models of the servers in your settings'
complete -c wave -n "__fish_wave_needs_command" -a "doctor" -d 'Show the settings in force, and check that they work'
complete -c wave -n "__fish_wave_needs_command" -a "trust" -d 'Trust the settings of the project in this directory'
complete -c wave -n "__fish_wave_needs_command" -a "mcp" -d 'Serve wave\'s eyes to another agent, over MCP on stdio'
complete -c wave -n "__fish_wave_needs_command" -a "proxy" -d 'Let Claude Code, Codex, OpenCode or any client use images with a text-only model'
complete -c wave -n "__fish_wave_needs_command" -a "paste" -d 'Turn the clipboard, files, folders and URLs into image records'
complete -c wave -n "__fish_wave_needs_command" -a "imgcheck" -d 'Accept whole, decodable PNG, JPEG, GIF and WebP images, and say what is wrong with the rest'
complete -c wave -n "__fish_wave_needs_command" -a "shrink" -d 'Fit images to a model\'s budget of pixels and bytes'
complete -c wave -n "__fish_wave_needs_command" -a "convert" -d 'Turn messages and image records into one request body'
complete -c wave -n "__fish_wave_needs_command" -a "agents" -d 'List the subagents that the main model can call'
complete -c wave -n "__fish_wave_needs_command" -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c wave -n "__fish_wave_using_subcommand describe" -s m -l model -d 'The model [default: the vision model, else the main model]' -r
complete -c wave -n "__fish_wave_using_subcommand describe" -l prompt -d 'What to ask about each image' -r
complete -c wave -n "__fish_wave_using_subcommand describe" -l schema -d 'A JSON Schema, or fields such as \'merchant, total float\'; results then have `json`' -r -F
complete -c wave -n "__fish_wave_using_subcommand describe" -s j -l jobs -d 'Requests in flight' -r
complete -c wave -n "__fish_wave_using_subcommand describe" -l rpm -d 'Start at most this many requests a minute' -r
complete -c wave -n "__fish_wave_using_subcommand describe" -s o -l output -d 'Write results to this file as they finish, and skip what it already holds' -r -F
complete -c wave -n "__fish_wave_using_subcommand describe" -l report -d 'Also write a page of thumbnails and descriptions' -r -F
complete -c wave -n "__fish_wave_using_subcommand describe" -l exclude -d 'Leave out files and folders that match, such as \'*.gif\' or \'raw/**\' (repeatable)' -r
complete -c wave -n "__fish_wave_using_subcommand describe" -l since -d 'Leave out files last changed before a date (2026-03-01) or an age (7d, 12h)' -r
complete -c wave -n "__fish_wave_using_subcommand describe" -l limit -d 'Stop after this many images that need a call' -r
complete -c wave -n "__fish_wave_using_subcommand describe" -l requests -d 'Write what is still to do as a provider\'s batch files, and make no call' -r -F
complete -c wave -n "__fish_wave_using_subcommand describe" -l per-file -d 'At most this many requests in a file [default: the provider\'s limit]' -r
complete -c wave -n "__fish_wave_using_subcommand describe" -l answers -d 'Check and file the output of those batches, and make no call' -r -F
complete -c wave -n "__fish_wave_using_subcommand describe" -l convert -d 'Also take HEIC, AVIF, TIFF, BMP, SVG and PDF, with one result for each page'
complete -c wave -n "__fish_wave_using_subcommand describe" -l no-tile -d 'Do not cut long images into readable slices'
complete -c wave -n "__fish_wave_using_subcommand describe" -l exact -d 'Keep metadata, trailing bytes and EXIF rotation'
complete -c wave -n "__fish_wave_using_subcommand describe" -l lossless -d 'Keep every colour of a scaled PNG'
complete -c wave -n "__fish_wave_using_subcommand describe" -s v -l verbose -d 'Print each pipeline of filters that is run'
complete -c wave -n "__fish_wave_using_subcommand describe" -l dry-run -d 'Count the images, the calls and their input tokens, and make no call'
complete -c wave -n "__fish_wave_using_subcommand describe" -l list-skipped -d 'Name every skipped file on stderr'
complete -c wave -n "__fish_wave_using_subcommand describe" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand results; and not __fish_seen_subcommand_from search export report prune help" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand results; and not __fish_seen_subcommand_from search export report prune help" -f -a "search" -d 'Find images by words in their descriptions or file names, best first'
complete -c wave -n "__fish_wave_using_subcommand results; and not __fish_seen_subcommand_from search export report prune help" -f -a "export" -d 'Write the results on stdout as a table for a spreadsheet'
complete -c wave -n "__fish_wave_using_subcommand results; and not __fish_seen_subcommand_from search export report prune help" -f -a "report" -d 'Make a page of thumbnails and descriptions'
complete -c wave -n "__fish_wave_using_subcommand results; and not __fish_seen_subcommand_from search export report prune help" -f -a "prune" -d 'Drop the results of deleted files, and print them'
complete -c wave -n "__fish_wave_using_subcommand results; and not __fish_seen_subcommand_from search export report prune help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from search" -s n -l limit -d 'At most this many [default: 50 on a terminal, 10 with --show, else all]' -r
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from search" -l show -d 'Draw a thumbnail of each'
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from search" -l all -d 'On a pipe, also give the matches whose file is missing'
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from search" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from export" -l csv -d 'As CSV, with a column for each field of the schema (the default)'
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from export" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from report" -s o -l output -d 'The page [default: beside FILE, ending in .html]' -r -F
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from report" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from prune" -l under -d 'Files missing under this folder are deleted, not on an unmounted drive (repeatable)' -r -F
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from prune" -l dry-run -d 'Print them, and drop nothing'
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from prune" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from help" -f -a "search" -d 'Find images by words in their descriptions or file names, best first'
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from help" -f -a "export" -d 'Write the results on stdout as a table for a spreadsheet'
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from help" -f -a "report" -d 'Make a page of thumbnails and descriptions'
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from help" -f -a "prune" -d 'Drop the results of deleted files, and print them'
complete -c wave -n "__fish_wave_using_subcommand results; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c wave -n "__fish_wave_using_subcommand history; and not __fish_seen_subcommand_from list search show export rm prune help" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand history; and not __fish_seen_subcommand_from list search show export rm prune help" -f -a "list" -d 'List conversations, newest first: a table on a terminal, else records (the default)'
complete -c wave -n "__fish_wave_using_subcommand history; and not __fish_seen_subcommand_from list search show export rm prune help" -f -a "search" -d 'List the conversations that hold every PHRASE, in any letter case'
complete -c wave -n "__fish_wave_using_subcommand history; and not __fish_seen_subcommand_from list search show export rm prune help" -f -a "show" -d 'Print a conversation for reading'
complete -c wave -n "__fish_wave_using_subcommand history; and not __fish_seen_subcommand_from list search show export rm prune help" -f -a "export" -d 'Write a conversation\'s messages, one a line, with their images inside'
complete -c wave -n "__fish_wave_using_subcommand history; and not __fish_seen_subcommand_from list search show export rm prune help" -f -a "rm" -d 'Remove conversations, and the images that only they use'
complete -c wave -n "__fish_wave_using_subcommand history; and not __fish_seen_subcommand_from list search show export rm prune help" -f -a "prune" -d 'Remove the conversations, and the proxy\'s descriptions, that have not been used for a while'
complete -c wave -n "__fish_wave_using_subcommand history; and not __fish_seen_subcommand_from list search show export rm prune help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from search" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from export" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from rm" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from prune" -l older-than -d 'Such as 30d, 12h or 2w' -r
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from prune" -l dry-run -d 'List them, and remove nothing'
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from prune" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from help" -f -a "list" -d 'List conversations, newest first: a table on a terminal, else records (the default)'
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from help" -f -a "search" -d 'List the conversations that hold every PHRASE, in any letter case'
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from help" -f -a "show" -d 'Print a conversation for reading'
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from help" -f -a "export" -d 'Write a conversation\'s messages, one a line, with their images inside'
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from help" -f -a "rm" -d 'Remove conversations, and the images that only they use'
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from help" -f -a "prune" -d 'Remove the conversations, and the proxy\'s descriptions, that have not been used for a while'
complete -c wave -n "__fish_wave_using_subcommand history; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c wave -n "__fish_wave_using_subcommand setup" -l provider -d 'A well-known provider' -r -f -a "openai\t''
anthropic\t''
gemini\t''
deepseek\t''
openrouter\t''
dashscope\t''
dashscope-intl\t''
moonshot\t''
zai\t''
zhipu\t''
minimax\t''
ollama\t''
llama.cpp\t''
vllm\t''"
complete -c wave -n "__fish_wave_using_subcommand setup" -l url -l base-url -d 'Any other server\'s base URL' -r
complete -c wave -n "__fish_wave_using_subcommand setup" -l dialect -d 'chat, messages or responses [default: the provider\'s best, else chat]' -r
complete -c wave -n "__fish_wave_using_subcommand setup" -l key-env -d 'The variable that holds the key; only its name is saved [default: the provider\'s usual one]' -r
complete -c wave -n "__fish_wave_using_subcommand setup" -s m -l model -d 'The main model [default: the server\'s, if it has only one]' -r
complete -c wave -n "__fish_wave_using_subcommand setup" -l vision-model -d 'Its id' -r
complete -c wave -n "__fish_wave_using_subcommand setup" -l vision-provider -d 'Its provider [default: the main model\'s server]' -r -f -a "openai\t''
anthropic\t''
gemini\t''
deepseek\t''
openrouter\t''
dashscope\t''
dashscope-intl\t''
moonshot\t''
zai\t''
zhipu\t''
minimax\t''
ollama\t''
llama.cpp\t''
vllm\t''"
complete -c wave -n "__fish_wave_using_subcommand setup" -l vision-url -l vision-base-url -d 'Its server\'s base URL' -r
complete -c wave -n "__fish_wave_using_subcommand setup" -l vision-dialect -d 'Its dialect' -r
complete -c wave -n "__fish_wave_using_subcommand setup" -l vision-key-env -d 'The variable that holds its key' -r
complete -c wave -n "__fish_wave_using_subcommand setup" -l key-stdin -d 'Read the key from a line of stdin, and save it'
complete -c wave -n "__fish_wave_using_subcommand setup" -l text-only -d 'Record that the main model cannot see, without asking it'
complete -c wave -n "__fish_wave_using_subcommand setup" -l no-probe -d 'Send no test images, which cost a few hundred tokens for each model'
complete -c wave -n "__fish_wave_using_subcommand setup" -l vision-key-stdin -d 'Read its key from the next line of stdin, and save it'
complete -c wave -n "__fish_wave_using_subcommand setup" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand models" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand doctor" -s m -l model -d 'The main model [default: WAVE_MODEL, or "model" in the settings]' -r
complete -c wave -n "__fish_wave_using_subcommand doctor" -l text-only -d 'Treat the main model as one that cannot see'
complete -c wave -n "__fish_wave_using_subcommand doctor" -l probe -d 'Send each model two tiny images, to find out whether it really sees'
complete -c wave -n "__fish_wave_using_subcommand doctor" -l json -d 'Write one record for each check'
complete -c wave -n "__fish_wave_using_subcommand doctor" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand trust" -l dry-run -d 'Print what would be trusted, and change nothing'
complete -c wave -n "__fish_wave_using_subcommand trust" -s y -l yes -d 'Do not ask first on a terminal'
complete -c wave -n "__fish_wave_using_subcommand trust" -l revoke -d 'Take the trust back'
complete -c wave -n "__fish_wave_using_subcommand trust" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand mcp" -s m -l model -d 'The model [default: the vision model, else the main model]' -r
complete -c wave -n "__fish_wave_using_subcommand mcp" -l add-dir -d 'Let the tools reach this folder too (repeatable)' -r -f -a "(__fish_complete_directories)"
complete -c wave -n "__fish_wave_using_subcommand mcp" -l clipboard -d 'Let the tools read the clipboard\'s image'
complete -c wave -n "__fish_wave_using_subcommand mcp" -l convert -d 'Convert HEIC, AVIF, TIFF, BMP, SVG and PDF [default: "convert" in your settings]'
complete -c wave -n "__fish_wave_using_subcommand mcp" -l lossless -d 'Keep every colour of a scaled PNG, which takes about three times the bytes'
complete -c wave -n "__fish_wave_using_subcommand mcp" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand proxy" -s m -l model -d 'The model that clients are told to use [default: WAVE_MODEL, or "model" in the settings]' -r
complete -c wave -n "__fish_wave_using_subcommand proxy" -l port -d 'The port [default: a free one]' -r
complete -c wave -n "__fish_wave_using_subcommand proxy" -l upstream -d 'The base URL for all requests, or for those in chat, messages or responses (repeatable)' -r
complete -c wave -n "__fish_wave_using_subcommand proxy" -l vision-timeout -d 'How long one look at an image may take' -r
complete -c wave -n "__fish_wave_using_subcommand proxy" -l max-body-bytes -d 'The largest request body, after decompression' -r
complete -c wave -n "__fish_wave_using_subcommand proxy" -l text-only -d 'Treat every model that a client asks for as one that cannot see'
complete -c wave -n "__fish_wave_using_subcommand proxy" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand paste" -l pages -d 'Convert only these pages of each PDF and TIFF: 3, 3-7 or 3-' -r
complete -c wave -n "__fish_wave_using_subcommand paste" -l inline -d 'Put the bytes in the record in place of a path, for another machine'
complete -c wave -n "__fish_wave_using_subcommand paste" -l or-text -d 'Write a text record if the clipboard holds text and no image'
complete -c wave -n "__fish_wave_using_subcommand paste" -l convert -d 'Convert HEIC, AVIF, TIFF, BMP, SVG and PDF [default: "convert" in your settings]'
complete -c wave -n "__fish_wave_using_subcommand paste" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c wave -n "__fish_wave_using_subcommand paste" -s V -l version -d 'Print version'
complete -c wave -n "__fish_wave_using_subcommand imgcheck" -s j -l jobs -d 'Check this many images at once [default: one for each core]' -r
complete -c wave -n "__fish_wave_using_subcommand imgcheck" -l quick -d 'Check the file\'s structure from start to end, but decode no pixels'
complete -c wave -n "__fish_wave_using_subcommand imgcheck" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c wave -n "__fish_wave_using_subcommand imgcheck" -s V -l version -d 'Print version'
complete -c wave -n "__fish_wave_using_subcommand shrink" -l max-side -d 'The longest side allowed, in pixels' -r
complete -c wave -n "__fish_wave_using_subcommand shrink" -l max-bytes -d 'The most characters of base64 allowed; the file is at most 3/4 of this' -r
complete -c wave -n "__fish_wave_using_subcommand shrink" -l min-side -d 'Pad a shorter side up to this many pixels' -r
complete -c wave -n "__fish_wave_using_subcommand shrink" -l format -d 'Write only this format' -r -f -a "png\t''
jpeg\t''"
complete -c wave -n "__fish_wave_using_subcommand shrink" -l accept -d 'The formats that may pass, such as png,jpeg; others are converted' -r
complete -c wave -n "__fish_wave_using_subcommand shrink" -l crop -d 'Keep only this region, in the original\'s pixels as displayed' -r
complete -c wave -n "__fish_wave_using_subcommand shrink" -l max-slices -d 'Add at most this many slices or frames; slices are scaled down to cover the image' -r
complete -c wave -n "__fish_wave_using_subcommand shrink" -s o -l output -d 'Write the images into this folder, and name each `file` in place of `data`' -r -F
complete -c wave -n "__fish_wave_using_subcommand shrink" -l show -d 'Draw the images instead, in at most this many cells' -r
complete -c wave -n "__fish_wave_using_subcommand shrink" -s j -l jobs -d 'Use this many threads [default: one for each core]' -r
complete -c wave -n "__fish_wave_using_subcommand shrink" -l tile -d 'Add up to 16 slices where text would be unreadable, or up to 8 frames of an animation'
complete -c wave -n "__fish_wave_using_subcommand shrink" -l ground -d 'Lay an image on a contrasting ground if a model could not read it with its transparency'
complete -c wave -n "__fish_wave_using_subcommand shrink" -l exact -d 'Leave an image within budget byte for byte, with all that it hides'
complete -c wave -n "__fish_wave_using_subcommand shrink" -l lossless -d 'Keep every colour of a scaled PNG, which takes about three times the bytes'
complete -c wave -n "__fish_wave_using_subcommand shrink" -l no-save -d 'Save no temporary copy of an original that came without a path'
complete -c wave -n "__fish_wave_using_subcommand shrink" -l raw -d 'Write one image\'s bytes instead of its record'
complete -c wave -n "__fish_wave_using_subcommand shrink" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c wave -n "__fish_wave_using_subcommand shrink" -s V -l version -d 'Print version'
complete -c wave -n "__fish_wave_using_subcommand convert" -s m -l model -d 'The main model [default: WAVE_MODEL, or "model" in the settings]' -r
complete -c wave -n "__fish_wave_using_subcommand convert" -l dialect -d 'The API to write for [default: the model\'s, else chat]' -r -f -a "chat\t''
messages\t''
responses\t''"
complete -c wave -n "__fish_wave_using_subcommand convert" -l prompt -d 'The text of a new user message' -r
complete -c wave -n "__fish_wave_using_subcommand convert" -l accept -d 'Send only these formats, converting the others' -r
complete -c wave -n "__fish_wave_using_subcommand convert" -l max-request-bytes -d 'Tighten the budget for the whole request [default: 20000000]' -r
complete -c wave -n "__fish_wave_using_subcommand convert" -l text-only -d 'Treat the main model as one that cannot see'
complete -c wave -n "__fish_wave_using_subcommand convert" -l no-shrink -d 'Never run wave-shrink; an image over 8192 px becomes a note'
complete -c wave -n "__fish_wave_using_subcommand convert" -l exact -d 'Leave an image within budget byte for byte, with its metadata'
complete -c wave -n "__fish_wave_using_subcommand convert" -l lossless -d 'Keep every colour of a scaled PNG, which takes about three times the bytes'
complete -c wave -n "__fish_wave_using_subcommand convert" -l job -d 'Read one request with its resolved settings, as wave hands it down'
complete -c wave -n "__fish_wave_using_subcommand convert" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand convert" -s V -l version -d 'Print version'
complete -c wave -n "__fish_wave_using_subcommand agents; and not __fish_seen_subcommand_from list show help" -s m -l model -d 'The main model [default: WAVE_MODEL, or "model" in the settings]' -r
complete -c wave -n "__fish_wave_using_subcommand agents; and not __fish_seen_subcommand_from list show help" -l text-only -d 'Treat the main model as one that cannot see'
complete -c wave -n "__fish_wave_using_subcommand agents; and not __fish_seen_subcommand_from list show help" -l resolved -d 'How wave runs it: stdin holds the settings that wave has resolved, and no file is read'
complete -c wave -n "__fish_wave_using_subcommand agents; and not __fish_seen_subcommand_from list show help" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand agents; and not __fish_seen_subcommand_from list show help" -s V -l version -d 'Print version'
complete -c wave -n "__fish_wave_using_subcommand agents; and not __fish_seen_subcommand_from list show help" -f -a "list" -d 'List the agents: a table on a terminal, else records (the default)'
complete -c wave -n "__fish_wave_using_subcommand agents; and not __fish_seen_subcommand_from list show help" -f -a "show" -d 'Show one agent with its prompt'
complete -c wave -n "__fish_wave_using_subcommand agents; and not __fish_seen_subcommand_from list show help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c wave -n "__fish_wave_using_subcommand agents; and __fish_seen_subcommand_from list" -s m -l model -d 'The main model [default: WAVE_MODEL, or "model" in the settings]' -r
complete -c wave -n "__fish_wave_using_subcommand agents; and __fish_seen_subcommand_from list" -l all -d 'Add the gated, shadowed and broken ones, each with its reason'
complete -c wave -n "__fish_wave_using_subcommand agents; and __fish_seen_subcommand_from list" -l text-only -d 'Treat the main model as one that cannot see'
complete -c wave -n "__fish_wave_using_subcommand agents; and __fish_seen_subcommand_from list" -l resolved -d 'How wave runs it: stdin holds the settings that wave has resolved, and no file is read'
complete -c wave -n "__fish_wave_using_subcommand agents; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand agents; and __fish_seen_subcommand_from show" -s m -l model -d 'The main model [default: WAVE_MODEL, or "model" in the settings]' -r
complete -c wave -n "__fish_wave_using_subcommand agents; and __fish_seen_subcommand_from show" -l text-only -d 'Treat the main model as one that cannot see'
complete -c wave -n "__fish_wave_using_subcommand agents; and __fish_seen_subcommand_from show" -l resolved -d 'How wave runs it: stdin holds the settings that wave has resolved, and no file is read'
complete -c wave -n "__fish_wave_using_subcommand agents; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help'
complete -c wave -n "__fish_wave_using_subcommand agents; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the agents: a table on a terminal, else records (the default)'
complete -c wave -n "__fish_wave_using_subcommand agents; and __fish_seen_subcommand_from help" -f -a "show" -d 'Show one agent with its prompt'
complete -c wave -n "__fish_wave_using_subcommand agents; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "describe" -d 'Describe many images, with one result each'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "results" -d 'Search, export, show and prune the results of a batch'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "history" -d 'List, search, show, export and remove conversations'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "setup" -d 'Choose a server and its models, and save them in your settings'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "models" -d 'List the models of the servers in your settings'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "doctor" -d 'Show the settings in force, and check that they work'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "trust" -d 'Trust the settings of the project in this directory'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "mcp" -d 'Serve wave\'s eyes to another agent, over MCP on stdio'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "proxy" -d 'Let Claude Code, Codex, OpenCode or any client use images with a text-only model'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "paste" -d 'Turn the clipboard, files, folders and URLs into image records'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "imgcheck" -d 'Accept whole, decodable PNG, JPEG, GIF and WebP images, and say what is wrong with the rest'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "shrink" -d 'Fit images to a model\'s budget of pixels and bytes'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "convert" -d 'Turn messages and image records into one request body'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "agents" -d 'List the subagents that the main model can call'
complete -c wave -n "__fish_wave_using_subcommand help; and not __fish_seen_subcommand_from describe results history setup models doctor trust mcp proxy paste imgcheck shrink convert agents help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c wave -n "__fish_wave_using_subcommand help; and __fish_seen_subcommand_from results" -f -a "search" -d 'Find images by words in their descriptions or file names, best first'
complete -c wave -n "__fish_wave_using_subcommand help; and __fish_seen_subcommand_from results" -f -a "export" -d 'Write the results on stdout as a table for a spreadsheet'
complete -c wave -n "__fish_wave_using_subcommand help; and __fish_seen_subcommand_from results" -f -a "report" -d 'Make a page of thumbnails and descriptions'
complete -c wave -n "__fish_wave_using_subcommand help; and __fish_seen_subcommand_from results" -f -a "prune" -d 'Drop the results of deleted files, and print them'
complete -c wave -n "__fish_wave_using_subcommand help; and __fish_seen_subcommand_from history" -f -a "list" -d 'List conversations, newest first: a table on a terminal, else records (the default)'
complete -c wave -n "__fish_wave_using_subcommand help; and __fish_seen_subcommand_from history" -f -a "search" -d 'List the conversations that hold every PHRASE, in any letter case'
complete -c wave -n "__fish_wave_using_subcommand help; and __fish_seen_subcommand_from history" -f -a "show" -d 'Print a conversation for reading'
complete -c wave -n "__fish_wave_using_subcommand help; and __fish_seen_subcommand_from history" -f -a "export" -d 'Write a conversation\'s messages, one a line, with their images inside'
complete -c wave -n "__fish_wave_using_subcommand help; and __fish_seen_subcommand_from history" -f -a "rm" -d 'Remove conversations, and the images that only they use'
complete -c wave -n "__fish_wave_using_subcommand help; and __fish_seen_subcommand_from history" -f -a "prune" -d 'Remove the conversations, and the proxy\'s descriptions, that have not been used for a while'
complete -c wave -n "__fish_wave_using_subcommand help; and __fish_seen_subcommand_from agents" -f -a "list" -d 'List the agents: a table on a terminal, else records (the default)'
complete -c wave -n "__fish_wave_using_subcommand help; and __fish_seen_subcommand_from agents" -f -a "show" -d 'Show one agent with its prompt'
