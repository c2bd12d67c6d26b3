# Prints the clipboard in the form that script.rs reads, which also sets $withBitmap.
# The script travels as one argument, so it must hold no double quote.
$ErrorActionPreference = 'Stop'
Add-Type -AssemblyName System.Windows.Forms, System.Drawing

function Write-Bytes($name, [byte[]] $bytes) {
    [Console]::Out.WriteLine($name + ' ' + [Convert]::ToBase64String($bytes))
}

function Write-Text($name, [string] $text) {
    Write-Bytes $name ([Text.Encoding]::UTF8.GetBytes($text))
}

$board = [System.Windows.Forms.Clipboard]
if ($board::ContainsFileDropList()) {
    Write-Text 'windows/file-drop' (@($board::GetFileDropList()) -join [char] 10)
    exit 0
}

$encoded = $false
foreach ($format in 'PNG', 'image/png', 'JFIF', 'GIF') {
    $stream = $board::GetData($format)
    if ($stream -is [IO.MemoryStream]) {
        # The name only ranks it above the bitmap: the bytes decide the format.
        Write-Bytes 'image/png' $stream.ToArray()
        $encoded = $true
        break
    }
}

if ($board::ContainsImage()) {
    if ($encoded -and -not $withBitmap) {
        [Console]::Out.WriteLine('image/bmp')
    } else {
        # GetImage drops the alpha bytes, and as PNG the bitmap crosses the pipe far sooner.
        $stream = New-Object IO.MemoryStream
        $board::GetImage().Save($stream, [System.Drawing.Imaging.ImageFormat]::Png)
        Write-Bytes 'image/bmp' $stream.ToArray()
    }
}

if ($board::ContainsText()) {
    Write-Text 'text/plain' $board::GetText()
}
