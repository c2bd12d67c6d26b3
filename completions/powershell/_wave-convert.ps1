
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'wave-convert' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'wave-convert'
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
        'wave-convert' {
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
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
