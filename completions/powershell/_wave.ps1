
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
            [CompletionResult]::new('--resume', '--resume', [CompletionResultType]::ParameterName, 'Continue the conversation whose id starts with ID')
            [CompletionResult]::new('--add-dir', '--add-dir', [CompletionResultType]::ParameterName, 'Let Read reach this folder too (repeatable)')
            [CompletionResult]::new('--allow-tool', '--allow-tool', [CompletionResultType]::ParameterName, 'Run an MCP tool without asking: its name, mcp__SERVER, or a start and * (repeatable)')
            [CompletionResult]::new('--paste', '--paste', [CompletionResultType]::ParameterName, 'Attach the clipboard''s image')
            [CompletionResult]::new('-n', '-n', [CompletionResultType]::ParameterName, 'Do not read stdin')
            [CompletionResult]::new('--no-stdin', '--no-stdin', [CompletionResultType]::ParameterName, 'Do not read stdin')
            [CompletionResult]::new('--text-only', '--text-only', [CompletionResultType]::ParameterName, 'Treat the main model as one that cannot see')
            [CompletionResult]::new('-c', '-c', [CompletionResultType]::ParameterName, 'Continue the latest conversation in this directory')
            [CompletionResult]::new('--continue', '--continue', [CompletionResultType]::ParameterName, 'Continue the latest conversation in this directory')
            [CompletionResult]::new('--auto-describe', '--auto-describe', [CompletionResultType]::ParameterName, 'Have the vision subagent read new images before the main model is asked')
            [CompletionResult]::new('--no-tile', '--no-tile', [CompletionResultType]::ParameterName, 'Do not cut long images into readable slices')
            [CompletionResult]::new('--exact', '--exact', [CompletionResultType]::ParameterName, 'Keep location metadata, trailing bytes and EXIF rotation')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Print the first request instead of sending it')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Write events as records instead of the answer''s text')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print each pipeline of filters that is run')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print each pipeline of filters that is run')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('describe', 'describe', [CompletionResultType]::ParameterValue, 'Describe many images, with one result each')
            [CompletionResult]::new('history', 'history', [CompletionResultType]::ParameterValue, 'List, show, export and remove conversations')
            [CompletionResult]::new('doctor', 'doctor', [CompletionResultType]::ParameterValue, 'Show the settings in force, and check that they work')
            [CompletionResult]::new('trust', 'trust', [CompletionResultType]::ParameterValue, 'Trust the settings of the project in this directory')
            [CompletionResult]::new('mcp', 'mcp', [CompletionResultType]::ParameterValue, 'Serve wave''s eyes to another agent, over MCP on stdio')
            [CompletionResult]::new('paste', 'paste', [CompletionResultType]::ParameterValue, 'Turn the clipboard, files, folders and URLs into image records')
            [CompletionResult]::new('imgcheck', 'imgcheck', [CompletionResultType]::ParameterValue, 'Accept whole, decodable PNG, JPEG, GIF and WebP images, and say what is wrong with the rest')
            [CompletionResult]::new('shrink', 'shrink', [CompletionResultType]::ParameterValue, 'Fit images to a model''s budget of pixels and bytes')
            [CompletionResult]::new('convert', 'convert', [CompletionResultType]::ParameterValue, 'Turn messages and image records into one Chat Completions request body')
            [CompletionResult]::new('agents', 'agents', [CompletionResultType]::ParameterValue, 'List the subagents that the main model can call')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'wave;describe' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The model [default: the vision model, else the main model]')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The model [default: the vision model, else the main model]')
            [CompletionResult]::new('--prompt', '--prompt', [CompletionResultType]::ParameterName, 'What to ask about each image')
            [CompletionResult]::new('--schema', '--schema', [CompletionResultType]::ParameterName, 'A JSON Schema; results then have `json` in place of `text`')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'Requests in flight')
            [CompletionResult]::new('--jobs', '--jobs', [CompletionResultType]::ParameterName, 'Requests in flight')
            [CompletionResult]::new('--rpm', '--rpm', [CompletionResultType]::ParameterName, 'Start at most this many requests a minute')
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Write results to this file as they finish, and skip what it already holds')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Write results to this file as they finish, and skip what it already holds')
            [CompletionResult]::new('--report', '--report', [CompletionResultType]::ParameterName, 'Also write a page of thumbnails and descriptions')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Count the images and the calls, and make none')
            [CompletionResult]::new('--no-tile', '--no-tile', [CompletionResultType]::ParameterName, 'Do not cut long images into readable slices')
            [CompletionResult]::new('--exact', '--exact', [CompletionResultType]::ParameterName, 'Keep location metadata, trailing bytes and EXIF rotation')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Print each pipeline of filters that is run')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Print each pipeline of filters that is run')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;history' {
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List conversations, newest first: a table on a terminal, else records (the default)')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print a conversation for reading')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write a conversation''s messages, one a line, with their images inside')
            [CompletionResult]::new('rm', 'rm', [CompletionResultType]::ParameterValue, 'Remove conversations, and the images that only they use')
            [CompletionResult]::new('prune', 'prune', [CompletionResultType]::ParameterValue, 'Remove the conversations that have not changed for a while')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'wave;history;list' {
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
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print a conversation for reading')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write a conversation''s messages, one a line, with their images inside')
            [CompletionResult]::new('rm', 'rm', [CompletionResultType]::ParameterValue, 'Remove conversations, and the images that only they use')
            [CompletionResult]::new('prune', 'prune', [CompletionResultType]::ParameterValue, 'Remove the conversations that have not changed for a while')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'wave;history;help;list' {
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
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;paste' {
            [CompletionResult]::new('--inline', '--inline', [CompletionResultType]::ParameterName, 'Put the bytes in the record in place of a path, for another machine')
            [CompletionResult]::new('--or-text', '--or-text', [CompletionResultType]::ParameterName, 'Write a text record if the clipboard holds text and no image')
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
            [CompletionResult]::new('-o', '-o', [CompletionResultType]::ParameterName, 'Write the images into this folder, and name each `file` in place of `data`')
            [CompletionResult]::new('--output', '--output', [CompletionResultType]::ParameterName, 'Write the images into this folder, and name each `file` in place of `data`')
            [CompletionResult]::new('--show', '--show', [CompletionResultType]::ParameterName, 'Draw the images instead, in at most this many cells')
            [CompletionResult]::new('-j', '-j', [CompletionResultType]::ParameterName, 'Use this many threads [default: one for each core]')
            [CompletionResult]::new('--jobs', '--jobs', [CompletionResultType]::ParameterName, 'Use this many threads [default: one for each core]')
            [CompletionResult]::new('--tile', '--tile', [CompletionResultType]::ParameterName, 'Add up to 16 readable, overlapping slices to a long image')
            [CompletionResult]::new('--exact', '--exact', [CompletionResultType]::ParameterName, 'Leave an image within budget byte for byte: location, trailing data and rotation tag stay')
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
            [CompletionResult]::new('--prompt', '--prompt', [CompletionResultType]::ParameterName, 'The text of a new user message')
            [CompletionResult]::new('--accept', '--accept', [CompletionResultType]::ParameterName, 'Send only these formats, converting the others')
            [CompletionResult]::new('--max-request-bytes', '--max-request-bytes', [CompletionResultType]::ParameterName, 'Tighten the budget for the whole request [default: 20000000]')
            [CompletionResult]::new('--text-only', '--text-only', [CompletionResultType]::ParameterName, 'Treat the main model as one that cannot see')
            [CompletionResult]::new('--no-shrink', '--no-shrink', [CompletionResultType]::ParameterName, 'Never run wave-shrink; an image over 8192 px becomes a note')
            [CompletionResult]::new('--exact', '--exact', [CompletionResultType]::ParameterName, 'Keep location metadata, trailing bytes and EXIF rotation')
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
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave;agents;show' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--text-only', '--text-only', [CompletionResultType]::ParameterName, 'Treat the main model as one that cannot see')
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
            [CompletionResult]::new('history', 'history', [CompletionResultType]::ParameterValue, 'List, show, export and remove conversations')
            [CompletionResult]::new('doctor', 'doctor', [CompletionResultType]::ParameterValue, 'Show the settings in force, and check that they work')
            [CompletionResult]::new('trust', 'trust', [CompletionResultType]::ParameterValue, 'Trust the settings of the project in this directory')
            [CompletionResult]::new('mcp', 'mcp', [CompletionResultType]::ParameterValue, 'Serve wave''s eyes to another agent, over MCP on stdio')
            [CompletionResult]::new('paste', 'paste', [CompletionResultType]::ParameterValue, 'Turn the clipboard, files, folders and URLs into image records')
            [CompletionResult]::new('imgcheck', 'imgcheck', [CompletionResultType]::ParameterValue, 'Accept whole, decodable PNG, JPEG, GIF and WebP images, and say what is wrong with the rest')
            [CompletionResult]::new('shrink', 'shrink', [CompletionResultType]::ParameterValue, 'Fit images to a model''s budget of pixels and bytes')
            [CompletionResult]::new('convert', 'convert', [CompletionResultType]::ParameterValue, 'Turn messages and image records into one Chat Completions request body')
            [CompletionResult]::new('agents', 'agents', [CompletionResultType]::ParameterValue, 'List the subagents that the main model can call')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'wave;help;describe' {
            break
        }
        'wave;help;history' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List conversations, newest first: a table on a terminal, else records (the default)')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Print a conversation for reading')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write a conversation''s messages, one a line, with their images inside')
            [CompletionResult]::new('rm', 'rm', [CompletionResultType]::ParameterValue, 'Remove conversations, and the images that only they use')
            [CompletionResult]::new('prune', 'prune', [CompletionResultType]::ParameterValue, 'Remove the conversations that have not changed for a while')
            break
        }
        'wave;help;history;list' {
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
        'wave;help;doctor' {
            break
        }
        'wave;help;trust' {
            break
        }
        'wave;help;mcp' {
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
