
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'wave' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'wave'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'wave' {
            [CompletionResult]::new('-i', '-i', [CompletionResultType]::ParameterName, 'Attach an image: a file, a folder, or a file:// or data: URL (repeatable)')
            [CompletionResult]::new('--image', '--image', [CompletionResultType]::ParameterName, 'Attach an image: a file, a folder, or a file:// or data: URL (repeatable)')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('-s', '-s', [CompletionResultType]::ParameterName, 'The system prompt, which the conversation keeps')
            [CompletionResult]::new('--system', '--system', [CompletionResultType]::ParameterName, 'The system prompt, which the conversation keeps')
            [CompletionResult]::new('--agent', '--agent', [CompletionResultType]::ParameterName, 'Ask this agent itself: its prompt, its tools and, unless -m is given, its model')
            [CompletionResult]::new('--option', '--option', [CompletionResultType]::ParameterName, 'Set a field of the request, such as temperature=0 or thinking.type=disabled (repeatable)')
            [CompletionResult]::new('--resume', '--resume', [CompletionResultType]::ParameterName, 'Continue the conversation whose id starts with ID')
            [CompletionResult]::new('--schema', '--schema', [CompletionResultType]::ParameterName, 'Answer with JSON that follows a JSON Schema: a file, JSON, or fields such as ''name, total float''')
            [CompletionResult]::new('--add-dir', '--add-dir', [CompletionResultType]::ParameterName, 'Let Read reach this folder too (repeatable)')
            [CompletionResult]::new('--allow-tool', '--allow-tool', [CompletionResultType]::ParameterName, 'Run an MCP tool without asking: its name, mcp__SERVER, or a start and * (repeatable)')
            [CompletionResult]::new('--paste', '--paste', [CompletionResultType]::ParameterName, 'Attach the clipboard''s image')
            [CompletionResult]::new('--convert', '--convert', [CompletionResultType]::ParameterName, 'Convert HEIC, AVIF, TIFF, BMP, SVG and PDF [default: "convert" in your settings]')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'Do not read stdin')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'Do not read stdin')
            [CompletionResult]::new('--text-only', '--text-only', [CompletionResultType]::ParameterName, 'Treat the main model as one that cannot see')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Continue the latest conversation in this directory')
            [CompletionResult]::new('--continue', '--continue', [CompletionResultType]::ParameterName, 'Continue the latest conversation in this directory')
            [CompletionResult]::new('--no-save', '--no-save', [CompletionResultType]::ParameterName, 'Keep this out of the history')
            [CompletionResult]::new('--auto-describe', '--auto-describe', [CompletionResultType]::ParameterName, 'Have the vision subagent read new images before the main model is asked')
            [CompletionResult]::new('--no-tile', '--no-tile', [CompletionResultType]::ParameterName, 'Do not cut long images into readable slices')
            [CompletionResult]::new('--exact', '--exact', [CompletionResultType]::ParameterName, 'Keep location metadata, trailing bytes and EXIF rotation')
            [CompletionResult]::new('--lossless', '--lossless', [CompletionResultType]::ParameterName, 'Keep every colour of a scaled PNG, which takes about three times the bytes')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the first request instead of sending it')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Write events as records instead of the answer''s text')
            [CompletionResult]::new('--reasoning', '--reasoning', [CompletionResultType]::ParameterName, 'Show the model''s reasoning, dimmed, on stderr')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print each pipeline of filters that is run, and subagents'' reports in full')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print each pipeline of filters that is run, and subagents'' reports in full')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('describe', 'describe', [CompletionResultType]::ParameterValue, 'Describe many images, with one result each')
            [CompletionResult]::new('results', 'results', [CompletionResultType]::ParameterValue, 'Search, export, show and prune the results of a batch')
            [CompletionResult]::new('history', 'history', [CompletionResultType]::ParameterValue, 'List, search, show, export and remove conversations')
            [CompletionResult]::new('setup', 'setup', [CompletionResultType]::ParameterValue, 'Choose a server and its models, and save them in your settings')
            [CompletionResult]::new('models', 'models', [CompletionResultType]::ParameterValue, 'List the models of the servers in your settings')
            [CompletionResult]::new('doctor', 'doctor', [CompletionResultType]::ParameterValue, 'Show the settings in force, and check that they work')
            [CompletionResult]::new('trust', 'trust', [CompletionResultType]::ParameterValue, 'Trust the settings of the project in this directory')
            [CompletionResult]::new('mcp', 'mcp', [CompletionResultType]::ParameterValue, 'Serve wave''s eyes to another agent, over MCP on stdio')
            [CompletionResult]::new('proxy', 'proxy', [CompletionResultType]::ParameterValue, 'Let Claude Code, Codex, OpenCode or any client use images with a text-only model')
            [CompletionResult]::new('paste', 'paste', [CompletionResultType]::ParameterValue, 'Turn the clipboard, files, folders and URLs into image records')
            [CompletionResult]::new('imgcheck', 'imgcheck', [CompletionResultType]::ParameterValue, 'Accept whole, decodable PNG, JPEG, GIF and WebP images, and say what is wrong with the rest')
            [CompletionResult]::new('shrink', 'shrink', [CompletionResultType]::ParameterValue, 'Fit images to a model''s budget of pixels and bytes')
            [CompletionResult]::new('convert', 'convert', [CompletionResultType]::ParameterValue, 'Turn messages and image records into one request body')
            [CompletionResult]::new('agents', 'agents', [CompletionResultType]::ParameterValue, 'List the subagents that the main model can call')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'wave;describe' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The model [default: the vision model, else the main model]')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The model [default: the vision model, else the main model]')
            [CompletionResult]::new('--prompt', '--prompt', [CompletionResultType]::ParameterName, 'What to ask about each image')
            [CompletionResult]::new('--schema', '--schema', [CompletionResultType]::ParameterName, 'A JSON Schema, or fields such as ''merchant, total float''; results then have `json`')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'Requests in flight')
            [CompletionResult]::new('--jobs', '--jobs', [CompletionResultType]::ParameterName, 'Requests in flight')
            [CompletionResult]::new('--rpm', '--rpm', [CompletionResultType]::ParameterName, 'Start at most this many requests a minute')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Write results to this file as they finish, and skip what it already holds')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Write results to this file as they finish, and skip what it already holds')
            [CompletionResult]::new('--report', '--report', [CompletionResultType]::ParameterName, 'Also write a page of thumbnails and descriptions')
            [CompletionResult]::new('--exclude', '--exclude', [CompletionResultType]::ParameterName, 'Leave out files and folders that match, such as ''*.gif'' or ''raw/**'' (repeatable)')
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'Leave out files last changed before a date (2026-03-01) or an age (7d, 12h)')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'Stop after this many images that need a call')
            [CompletionResult]::new('--requests', '--requests', [CompletionResultType]::ParameterName, 'Write what is still to do as a provider''s batch files, and make no call')
            [CompletionResult]::new('--per-file', '--per-file', [CompletionResultType]::ParameterName, 'At most this many requests in a file [default: the provider''s limit]')
            [CompletionResult]::new('--answers', '--answers', [CompletionResultType]::ParameterName, 'Check and file the output of those batches, and make no call')
            [CompletionResult]::new('--convert', '--convert', [CompletionResultType]::ParameterName, 'Also take HEIC, AVIF, TIFF, BMP, SVG and PDF, with one result for each page')
            [CompletionResult]::new('--no-tile', '--no-tile', [CompletionResultType]::ParameterName, 'Do not cut long images into readable slices')
            [CompletionResult]::new('--exact', '--exact', [CompletionResultType]::ParameterName, 'Keep metadata, trailing bytes and EXIF rotation')
            [CompletionResult]::new('--lossless', '--lossless', [CompletionResultType]::ParameterName, 'Keep every colour of a scaled PNG')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print each pipeline of filters that is run')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print each pipeline of filters that is run')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Count the images, the calls and their input tokens, and make no call')
            [CompletionResult]::new('--list-skipped', '--list-skipped', [CompletionResultType]::ParameterName, 'Name every skipped file on stderr')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;results' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('search', 'search', [CompletionResultType]::ParameterValue, 'Find images by words in their descriptions or file names, best first')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write the results on stdout as a table for a spreadsheet')
            [CompletionResult]::new('report', 'report', [CompletionResultType]::ParameterValue, 'Make a page of thumbnails and descriptions')
            [CompletionResult]::new('prune', 'prune', [CompletionResultType]::ParameterValue, 'Drop the results of deleted files, and print them')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'wave;results;search' {
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'At most this many [default: 50 on a terminal, 10 with --show, else all]')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'At most this many [default: 50 on a terminal, 10 with --show, else all]')
            [CompletionResult]::new('--show', '--show', [CompletionResultType]::ParameterName, 'Draw a thumbnail of each')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'On a pipe, also give the matches whose file is missing')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'wave;results;export' {
            [CompletionResult]::new('--csv', '--csv', [CompletionResultType]::ParameterName, 'As CSV, with a column for each field of the schema (the default)')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;results;report' {
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'The page [default: beside FILE, ending in .html]')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'The page [default: beside FILE, ending in .html]')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;results;prune' {
            [CompletionResult]::new('--under', '--under', [CompletionResultType]::ParameterName, 'Files missing under this folder are deleted, not on an unmounted drive (repeatable)')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print them, and drop nothing')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;results;help' {
            [CompletionResult]::new('search', 'search', [CompletionResultType]::ParameterValue, 'Find images by words in their descriptions or file names, best first')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write the results on stdout as a table for a spreadsheet')
            [CompletionResult]::new('report', 'report', [CompletionResultType]::ParameterValue, 'Make a page of thumbnails and descriptions')
            [CompletionResult]::new('prune', 'prune', [CompletionResultType]::ParameterValue, 'Drop the results of deleted files, and print them')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'wave;results;help;search' {
            break
        }
        'wave;results;help;export' {
            break
        }
        'wave;results;help;report' {
            break
        }
        'wave;results;help;prune' {
            break
        }
        'wave;results;help;help' {
            break
        }
        'wave;history' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List conversations, newest first: a table on a terminal, else records (the default)')
            [CompletionResult]::new('search', 'search', [CompletionResultType]::ParameterValue, 'List the conversations that hold every PHRASE, in any letter case')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print a conversation for reading')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write a conversation''s messages, one a line, with their images inside')
            [CompletionResult]::new('rm', 'rm', [CompletionResultType]::ParameterValue, 'Remove conversations, and the images that only they use')
            [CompletionResult]::new('prune', 'prune', [CompletionResultType]::ParameterValue, 'Remove the conversations, and the proxy''s descriptions, that have not been used for a while')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'wave;history;list' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;history;search' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;history;show' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;history;export' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;history;rm' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;history;prune' {
            [CompletionResult]::new('--older-than', '--older-than', [CompletionResultType]::ParameterName, 'Such as 30d, 12h or 2w')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'List them, and remove nothing')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;history;help' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List conversations, newest first: a table on a terminal, else records (the default)')
            [CompletionResult]::new('search', 'search', [CompletionResultType]::ParameterValue, 'List the conversations that hold every PHRASE, in any letter case')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print a conversation for reading')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write a conversation''s messages, one a line, with their images inside')
            [CompletionResult]::new('rm', 'rm', [CompletionResultType]::ParameterValue, 'Remove conversations, and the images that only they use')
            [CompletionResult]::new('prune', 'prune', [CompletionResultType]::ParameterValue, 'Remove the conversations, and the proxy''s descriptions, that have not been used for a while')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'wave;history;help;list' {
            break
        }
        'wave;history;help;search' {
            break
        }
        'wave;history;help;show' {
            break
        }
        'wave;history;help;export' {
            break
        }
        'wave;history;help;rm' {
            break
        }
        'wave;history;help;prune' {
            break
        }
        'wave;history;help;help' {
            break
        }
        'wave;setup' {
            [CompletionResult]::new('--provider', '--provider', [CompletionResultType]::ParameterName, 'A well-known provider')
            [CompletionResult]::new('--url', '--url', [CompletionResultType]::ParameterName, 'Any other server''s base URL')
            [CompletionResult]::new('--base-url', '--base-url', [CompletionResultType]::ParameterName, 'Any other server''s base URL')
            [CompletionResult]::new('--dialect', '--dialect', [CompletionResultType]::ParameterName, 'chat, messages or responses [default: the provider''s best, else chat]')
            [CompletionResult]::new('--key-env', '--key-env', [CompletionResultType]::ParameterName, 'The variable that holds the key; only its name is saved [default: the provider''s usual one]')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The main model [default: the server''s, if it has only one]')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The main model [default: the server''s, if it has only one]')
            [CompletionResult]::new('--vision-model', '--vision-model', [CompletionResultType]::ParameterName, 'Its id')
            [CompletionResult]::new('--vision-provider', '--vision-provider', [CompletionResultType]::ParameterName, 'Its provider [default: the main model''s server]')
            [CompletionResult]::new('--vision-url', '--vision-url', [CompletionResultType]::ParameterName, 'Its server''s base URL')
            [CompletionResult]::new('--vision-base-url', '--vision-base-url', [CompletionResultType]::ParameterName, 'Its server''s base URL')
            [CompletionResult]::new('--vision-dialect', '--vision-dialect', [CompletionResultType]::ParameterName, 'Its dialect')
            [CompletionResult]::new('--vision-key-env', '--vision-key-env', [CompletionResultType]::ParameterName, 'The variable that holds its key')
            [CompletionResult]::new('--key-stdin', '--key-stdin', [CompletionResultType]::ParameterName, 'Read the key from a line of stdin, and save it')
            [CompletionResult]::new('--text-only', '--text-only', [CompletionResultType]::ParameterName, 'Record that the main model cannot see, without asking it')
            [CompletionResult]::new('--no-probe', '--no-probe', [CompletionResultType]::ParameterName, 'Send no test images, which cost a few hundred tokens for each model')
            [CompletionResult]::new('--vision-key-stdin', '--vision-key-stdin', [CompletionResultType]::ParameterName, 'Read its key from the next line of stdin, and save it')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;models' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;doctor' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--text-only', '--text-only', [CompletionResultType]::ParameterName, 'Treat the main model as one that cannot see')
            [CompletionResult]::new('--probe', '--probe', [CompletionResultType]::ParameterName, 'Send each model two tiny images, to find out whether it really sees')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Write one record for each check')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;trust' {
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print what would be trusted, and change nothing')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask first on a terminal')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask first on a terminal')
            [CompletionResult]::new('--revoke', '--revoke', [CompletionResultType]::ParameterName, 'Take the trust back')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;mcp' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The model [default: the vision model, else the main model]')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The model [default: the vision model, else the main model]')
            [CompletionResult]::new('--add-dir', '--add-dir', [CompletionResultType]::ParameterName, 'Let the tools reach this folder too (repeatable)')
            [CompletionResult]::new('--clipboard', '--clipboard', [CompletionResultType]::ParameterName, 'Let the tools read the clipboard''s image')
            [CompletionResult]::new('--convert', '--convert', [CompletionResultType]::ParameterName, 'Convert HEIC, AVIF, TIFF, BMP, SVG and PDF [default: "convert" in your settings]')
            [CompletionResult]::new('--lossless', '--lossless', [CompletionResultType]::ParameterName, 'Keep every colour of a scaled PNG, which takes about three times the bytes')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;proxy' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The model that clients are told to use [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The model that clients are told to use [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--port', '--port', [CompletionResultType]::ParameterName, 'The port [default: a free one]')
            [CompletionResult]::new('--upstream', '--upstream', [CompletionResultType]::ParameterName, 'The base URL for all requests, or for those in chat, messages or responses (repeatable)')
            [CompletionResult]::new('--vision-timeout', '--vision-timeout', [CompletionResultType]::ParameterName, 'How long one look at an image may take')
            [CompletionResult]::new('--max-body-bytes', '--max-body-bytes', [CompletionResultType]::ParameterName, 'The largest request body, after decompression')
            [CompletionResult]::new('--text-only', '--text-only', [CompletionResultType]::ParameterName, 'Treat every model that a client asks for as one that cannot see')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;paste' {
            [CompletionResult]::new('--pages', '--pages', [CompletionResultType]::ParameterName, 'Convert only these pages of each PDF and TIFF: 3, 3-7 or 3-')
            [CompletionResult]::new('--inline', '--inline', [CompletionResultType]::ParameterName, 'Put the bytes in the record in place of a path, for another machine')
            [CompletionResult]::new('--or-text', '--or-text', [CompletionResultType]::ParameterName, 'Write a text record if the clipboard holds text and no image')
            [CompletionResult]::new('--convert', '--convert', [CompletionResultType]::ParameterName, 'Convert HEIC, AVIF, TIFF, BMP, SVG and PDF [default: "convert" in your settings]')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            break
        }
        'wave;imgcheck' {
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'Check this many images at once [default: one for each core]')
            [CompletionResult]::new('--jobs', '--jobs', [CompletionResultType]::ParameterName, 'Check this many images at once [default: one for each core]')
            [CompletionResult]::new('--quick', '--quick', [CompletionResultType]::ParameterName, 'Check the file''s structure from start to end, but decode no pixels')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            break
        }
        'wave;shrink' {
            [CompletionResult]::new('--max-side', '--max-side', [CompletionResultType]::ParameterName, 'The longest side allowed, in pixels')
            [CompletionResult]::new('--max-bytes', '--max-bytes', [CompletionResultType]::ParameterName, 'The most characters of base64 allowed; the file is at most 3/4 of this')
            [CompletionResult]::new('--min-side', '--min-side', [CompletionResultType]::ParameterName, 'Pad a shorter side up to this many pixels')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'Write only this format')
            [CompletionResult]::new('--accept', '--accept', [CompletionResultType]::ParameterName, 'The formats that may pass, such as png,jpeg; others are converted')
            [CompletionResult]::new('--crop', '--crop', [CompletionResultType]::ParameterName, 'Keep only this region, in the original''s pixels as displayed')
            [CompletionResult]::new('--max-slices', '--max-slices', [CompletionResultType]::ParameterName, 'Add at most this many slices or frames; slices are scaled down to cover the image')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Write the images into this folder, and name each `file` in place of `data`')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Write the images into this folder, and name each `file` in place of `data`')
            [CompletionResult]::new('--show', '--show', [CompletionResultType]::ParameterName, 'Draw the images instead, in at most this many cells')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'Use this many threads [default: one for each core]')
            [CompletionResult]::new('--jobs', '--jobs', [CompletionResultType]::ParameterName, 'Use this many threads [default: one for each core]')
            [CompletionResult]::new('--tile', '--tile', [CompletionResultType]::ParameterName, 'Add up to 16 slices where text would be unreadable, or up to 8 frames of an animation')
            [CompletionResult]::new('--ground', '--ground', [CompletionResultType]::ParameterName, 'Lay an image on a contrasting ground if a model could not read it with its transparency')
            [CompletionResult]::new('--exact', '--exact', [CompletionResultType]::ParameterName, 'Leave an image within budget byte for byte, with all that it hides')
            [CompletionResult]::new('--lossless', '--lossless', [CompletionResultType]::ParameterName, 'Keep every colour of a scaled PNG, which takes about three times the bytes')
            [CompletionResult]::new('--no-save', '--no-save', [CompletionResultType]::ParameterName, 'Save no temporary copy of an original that came without a path')
            [CompletionResult]::new('--raw', '--raw', [CompletionResultType]::ParameterName, 'Write one image''s bytes instead of its record')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            break
        }
        'wave;convert' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--dialect', '--dialect', [CompletionResultType]::ParameterName, 'The API to write for [default: the model''s, else chat]')
            [CompletionResult]::new('--prompt', '--prompt', [CompletionResultType]::ParameterName, 'The text of a new user message')
            [CompletionResult]::new('--accept', '--accept', [CompletionResultType]::ParameterName, 'Send only these formats, converting the others')
            [CompletionResult]::new('--max-request-bytes', '--max-request-bytes', [CompletionResultType]::ParameterName, 'Tighten the budget for the whole request [default: 20000000]')
            [CompletionResult]::new('--text-only', '--text-only', [CompletionResultType]::ParameterName, 'Treat the main model as one that cannot see')
            [CompletionResult]::new('--no-shrink', '--no-shrink', [CompletionResultType]::ParameterName, 'Never run wave-shrink; an image over 8192 px becomes a note')
            [CompletionResult]::new('--exact', '--exact', [CompletionResultType]::ParameterName, 'Leave an image within budget byte for byte, with its metadata')
            [CompletionResult]::new('--lossless', '--lossless', [CompletionResultType]::ParameterName, 'Keep every colour of a scaled PNG, which takes about three times the bytes')
            [CompletionResult]::new('--job', '--job', [CompletionResultType]::ParameterName, 'Read one request with its resolved settings, as wave hands it down')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            break
        }
        'wave;agents' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--text-only', '--text-only', [CompletionResultType]::ParameterName, 'Treat the main model as one that cannot see')
            [CompletionResult]::new('--resolved', '--resolved', [CompletionResultType]::ParameterName, 'How wave runs it: stdin holds the settings that wave has resolved, and no file is read')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the agents: a table on a terminal, else records (the default)')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show one agent with its prompt')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'wave;agents;list' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'Add the gated, shadowed and broken ones, each with its reason')
            [CompletionResult]::new('--text-only', '--text-only', [CompletionResultType]::ParameterName, 'Treat the main model as one that cannot see')
            [CompletionResult]::new('--resolved', '--resolved', [CompletionResultType]::ParameterName, 'How wave runs it: stdin holds the settings that wave has resolved, and no file is read')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;agents;show' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--text-only', '--text-only', [CompletionResultType]::ParameterName, 'Treat the main model as one that cannot see')
            [CompletionResult]::new('--resolved', '--resolved', [CompletionResultType]::ParameterName, 'How wave runs it: stdin holds the settings that wave has resolved, and no file is read')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;agents;help' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the agents: a table on a terminal, else records (the default)')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show one agent with its prompt')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'wave;agents;help;list' {
            break
        }
        'wave;agents;help;show' {
            break
        }
        'wave;agents;help;help' {
            break
        }
        'wave;help' {
            [CompletionResult]::new('describe', 'describe', [CompletionResultType]::ParameterValue, 'Describe many images, with one result each')
            [CompletionResult]::new('results', 'results', [CompletionResultType]::ParameterValue, 'Search, export, show and prune the results of a batch')
            [CompletionResult]::new('history', 'history', [CompletionResultType]::ParameterValue, 'List, search, show, export and remove conversations')
            [CompletionResult]::new('setup', 'setup', [CompletionResultType]::ParameterValue, 'Choose a server and its models, and save them in your settings')
            [CompletionResult]::new('models', 'models', [CompletionResultType]::ParameterValue, 'List the models of the servers in your settings')
            [CompletionResult]::new('doctor', 'doctor', [CompletionResultType]::ParameterValue, 'Show the settings in force, and check that they work')
            [CompletionResult]::new('trust', 'trust', [CompletionResultType]::ParameterValue, 'Trust the settings of the project in this directory')
            [CompletionResult]::new('mcp', 'mcp', [CompletionResultType]::ParameterValue, 'Serve wave''s eyes to another agent, over MCP on stdio')
            [CompletionResult]::new('proxy', 'proxy', [CompletionResultType]::ParameterValue, 'Let Claude Code, Codex, OpenCode or any client use images with a text-only model')
            [CompletionResult]::new('paste', 'paste', [CompletionResultType]::ParameterValue, 'Turn the clipboard, files, folders and URLs into image records')
            [CompletionResult]::new('imgcheck', 'imgcheck', [CompletionResultType]::ParameterValue, 'Accept whole, decodable PNG, JPEG, GIF and WebP images, and say what is wrong with the rest')
            [CompletionResult]::new('shrink', 'shrink', [CompletionResultType]::ParameterValue, 'Fit images to a model''s budget of pixels and bytes')
            [CompletionResult]::new('convert', 'convert', [CompletionResultType]::ParameterValue, 'Turn messages and image records into one request body')
            [CompletionResult]::new('agents', 'agents', [CompletionResultType]::ParameterValue, 'List the subagents that the main model can call')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'wave;help;describe' {
            break
        }
        'wave;help;results' {
            [CompletionResult]::new('search', 'search', [CompletionResultType]::ParameterValue, 'Find images by words in their descriptions or file names, best first')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write the results on stdout as a table for a spreadsheet')
            [CompletionResult]::new('report', 'report', [CompletionResultType]::ParameterValue, 'Make a page of thumbnails and descriptions')
            [CompletionResult]::new('prune', 'prune', [CompletionResultType]::ParameterValue, 'Drop the results of deleted files, and print them')
            break
        }
        'wave;help;results;search' {
            break
        }
        'wave;help;results;export' {
            break
        }
        'wave;help;results;report' {
            break
        }
        'wave;help;results;prune' {
            break
        }
        'wave;help;history' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List conversations, newest first: a table on a terminal, else records (the default)')
            [CompletionResult]::new('search', 'search', [CompletionResultType]::ParameterValue, 'List the conversations that hold every PHRASE, in any letter case')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print a conversation for reading')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write a conversation''s messages, one a line, with their images inside')
            [CompletionResult]::new('rm', 'rm', [CompletionResultType]::ParameterValue, 'Remove conversations, and the images that only they use')
            [CompletionResult]::new('prune', 'prune', [CompletionResultType]::ParameterValue, 'Remove the conversations, and the proxy''s descriptions, that have not been used for a while')
            break
        }
        'wave;help;history;list' {
            break
        }
        'wave;help;history;search' {
            break
        }
        'wave;help;history;show' {
            break
        }
        'wave;help;history;export' {
            break
        }
        'wave;help;history;rm' {
            break
        }
        'wave;help;history;prune' {
            break
        }
        'wave;help;setup' {
            break
        }
        'wave;help;models' {
            break
        }
        'wave;help;doctor' {
            break
        }
        'wave;help;trust' {
            break
        }
        'wave;help;mcp' {
            break
        }
        'wave;help;proxy' {
            break
        }
        'wave;help;paste' {
            break
        }
        'wave;help;imgcheck' {
            break
        }
        'wave;help;shrink' {
            break
        }
        'wave;help;convert' {
            break
        }
        'wave;help;agents' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the agents: a table on a terminal, else records (the default)')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show one agent with its prompt')
            break
        }
        'wave;help;agents;list' {
            break
        }
        'wave;help;agents;show' {
            break
        }
        'wave;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
