
using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'wave-shrink' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'wave-shrink'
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
        'wave-shrink' {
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
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}
