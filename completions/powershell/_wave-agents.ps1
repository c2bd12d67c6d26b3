
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'wave-agents' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'wave-agents'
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
        'wave-agents' {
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
        'wave-agents;list' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'Add the gated, shadowed and broken ones, each with its reason')
            [CompletionResult]::new('--text-only', '--text-only', [CompletionResultType]::ParameterName, 'Treat the main model as one that cannot see')
            [CompletionResult]::new('--resolved', '--resolved', [CompletionResultType]::ParameterName, 'How wave runs it: stdin holds the settings that wave has resolved, and no file is read')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave-agents;show' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--model', '--model', [CompletionResultType]::ParameterName, 'The main model [default: WAVE_MODEL, or "model" in the settings]')
            [CompletionResult]::new('--text-only', '--text-only', [CompletionResultType]::ParameterName, 'Treat the main model as one that cannot see')
            [CompletionResult]::new('--resolved', '--resolved', [CompletionResultType]::ParameterName, 'How wave runs it: stdin holds the settings that wave has resolved, and no file is read')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help')
            break
        }
        'wave-agents;help' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the agents: a table on a terminal, else records (the default)')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show one agent with its prompt')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'wave-agents;help;list' {
            break
        }
        'wave-agents;help;show' {
            break
        }
        'wave-agents;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
