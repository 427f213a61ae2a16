# The least that a hook could ask of OPA: a match on prefixes, with no shell parser.
package hook

default permission := "ask"

permission := "allow" if {
	input.tool_name == "Bash"
	every part in regex.split(`&&|\|\||[|;]`, input.tool_input.command) {
		strings.any_prefix_match(trim_space(part), ["git status", "git log", "git diff", "ls", "grep", "head", "wc"])
	}
}

answer := {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": permission}}
