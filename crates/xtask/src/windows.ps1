# Compares the gate's reading of each line with PowerShell's syntax tree. It only parses the lines.
using namespace System.Management.Automation.Language
param([string] $Lines)
$ErrorActionPreference = 'Stop'

class Reading {
    # Anything but a constant throws, since the gate has taken the line for literal.
    static [string] Text([Ast] $word) {
        if ($word -is [StringConstantExpressionAst]) { return $word.Value }
        if ($word -is [ConstantExpressionAst]) { return $word.Extent.Text }
        if ($word -is [ExpandableStringExpressionAst] -and -not $word.NestedExpressions) { return $word.Value }
        if ($word -isnot [CommandParameterAst]) { throw "$($word.Extent.Text) is a $($word.GetType().Name)" }
        $name = '-' + $word.ParameterName
        if (-not $word.Argument) { return $name }
        if ($word.Argument.Extent.Text -in '$true', '$false') { return $name + ':' + $word.Argument.Extent.Text.ToLower() }
        return $name + ':' + [Reading]::Text($word.Argument)
    }

    static [string] Word([Ast] $word) {
        if ($word -is [ArrayLiteralAst]) {
            return $(foreach ($element in $word.Elements) { [Reading]::Word($element) }) -join ', '
        }
        $quote = if ($word.Extent.Text.IndexOfAny([char[]] "'`"") -ge 0) { 'q' } else { '' }
        return $quote + '<' + [Reading]::Text($word) + '>'
    }

    static [string] Redirect([RedirectionAst] $redirect) {
        $stream = @{ Output = ''; Error = '2'; All = '*' }[[string] $redirect.FromStream] ?? 'another stream'
        if ($redirect -is [MergingRedirectionAst]) { return $stream + '>&1<>' }
        $file = if ($redirect.Location.Extent.Text -eq '$null') { '' } else { [Reading]::Text($redirect.Location) }
        return $stream + ($redirect.Append ? '>><' : '><') + $file + '>'
    }

    static [string] Command([CommandBaseAst] $command) {
        $all = [Collections.Generic.List[string]]::new()
        if ($command -is [CommandExpressionAst]) {
            $all.Add('<Write-Output> ' + [Reading]::Word($command.Expression))
        } else {
            if ($command.InvocationOperator -eq 'Dot' -or $command.DefiningKeyword) { throw 'it is no plain call' }
            $hasEnded = $false
            foreach ($word in $command.CommandElements) {
                $isLikeParameter = $word.Extent.Text -match '^-[a-z]+(:|$)' -and -not $hasEnded
                if ($isLikeParameter -and $word -isnot [CommandParameterAst]) { throw 'a parameter is text' }
                $hasEnded = $hasEnded -or $word.Extent.Text -eq '--'
                $all.Add([Reading]::Word($word))
            }
        }
        foreach ($redirect in $command.Redirections) { $all.Add([Reading]::Redirect($redirect)) }
        return $all -join ' '
    }

    static [string] Statement([Ast] $statement) {
        if ($statement -is [AssignmentStatementAst] -and $statement.Operator -eq 'Equals') {
            $variable = '<$env:' + ($statement.Left.VariablePath.UserPath -replace '^env:') + '> '
            return $variable + [Reading]::Word($statement.Right.Expression)
        }
        if ($statement -is [PipelineChainAst] -and -not $statement.Background) {
            $link = $statement.Operator -eq 'AndAnd' ? ' && ' : ' || '
            return [Reading]::Statement($statement.LhsPipelineChain) + $link + [Reading]::Statement($statement.RhsPipeline)
        }
        if ($statement -isnot [PipelineAst] -or $statement.Background) { throw "it is a $($statement.GetType().Name)" }
        return $(foreach ($command in $statement.PipelineElements) { [Reading]::Command($command) }) -join ' | '
    }
}

$count, $wrong = 0, 0
foreach ($row in [IO.File]::ReadLines($Lines)) {
    $line, $ours = foreach ($hex in $row.Split(' ')) { [Text.Encoding]::UTF8.GetString([Convert]::FromHexString($hex)) }
    $count++
    $errors = $null
    $tree = [Parser]::ParseInput($line, [ref] $null, [ref] $errors)
    $theirs = try {
        if ($errors) { throw $errors[0].ErrorId }
        if ($tree.ScriptRequirements -or $tree.UsingStatements -or $tree.ParamBlock -or $tree.EndBlock.Traps) { throw 'it is a script' }
        -join $(foreach ($statement in $tree.EndBlock.Statements) { [Reading]::Statement($statement) + ' ; ' })
    } catch { "not literal: $_" }
    if (-not [string]::Equals($theirs, $ours) -and $wrong++ -lt 40) {
        [ordered] @{ line = $line; gate = $ours; powershell = $theirs } | ConvertTo-Json -Compress
    }
}
"PowerShell $($PSVersionTable.PSVersion) reads $wrong of $count lines otherwise than the gate."
exit [int] ($wrong -gt 0 -or $count -eq 0)
