
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'wave-paste' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'wave-paste'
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
        'wave-paste' {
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
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
